import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { packagePath } from "../lab/system/paths.js";

/** What users have today. */
const RELEASED = "769044e";

/** Builds the released locklab from this clone's history, once, and gives its folder. */
export async function releasedPackage(): Promise<string> {
  const folder = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "locklab", `release-${RELEASED}`);
  if (existsSync(join(folder, "dist", "lab", "cli", "main.js"))) return folder;
  mkdirSync(folder, { recursive: true });
  await execa("git", ["archive", RELEASED], { cwd: packagePath(), buffer: false }).pipe("tar", ["-x", "-C", folder]);
  await execa("npm", ["ci"], { cwd: folder });
  return folder;
}
