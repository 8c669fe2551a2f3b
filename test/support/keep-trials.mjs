// Loaded ahead of the command line. A report has only the histories of findings, and none of learning's experiments.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { RealTrial } from "../../dist/lab/engines/real/trial.js";

const folder = new URL(import.meta.url).searchParams.get("folder");
// The lab's own child processes would load this too.
process.execArgv.length = 0;

let count = 0;
const { run } = RealTrial.prototype;
RealTrial.prototype.run = async function () {
  const file = join(folder, `trial-${++count}.history.json`);
  const history = await run.call(this);
  writeFileSync(file, JSON.stringify(history));
  return history;
};
