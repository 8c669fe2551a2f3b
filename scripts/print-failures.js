// Ends the log of several vitest runs with the failures of all, since only its tail may be kept.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

const folder = resolve("test-failures");
const runs = existsSync(folder) ? readdirSync(folder) : [];
const files = runs.map((run) => join(folder, run, "failures.txt")).filter(existsSync);
for (const file of files) console.log(readFileSync(file, "utf8"));
if (runs.length > 0) console.log(`What each failed test ran is kept in ${folder}`);
