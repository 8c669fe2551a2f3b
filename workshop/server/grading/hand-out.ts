import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { messageOf, UsageError } from "../../../lab/model/errors.js";
import { packagePath } from "../../../lab/system/paths.js";
import { EXERCISES, originalOf } from "./list.js";

/** Shows an editor the lab's own packages, in a folder that has none. */
function editorSettings(): string {
  const ioredis = dirname(createRequire(import.meta.url).resolve("ioredis/package.json"));
  const paths = { ioredis: [ioredis], locklab: [packagePath("dist", "lab", "index.d.ts")] };
  const compilerOptions = { target: "ES2022", module: "preserve", strict: true, skipLibCheck: true, noEmit: true };
  const include = EXERCISES.flatMap(({ file, solutionFile }) => [file, solutionFile]);
  return `${JSON.stringify({ compilerOptions: { ...compilerOptions, paths }, include }, null, 2)}\n`;
}

/** Whether it was written. Whatever is there already stays. */
function writeIfMissing(path: string, text: string): boolean {
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return false;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx" });
    return true;
  } catch (error) {
    throw new UsageError(`${path} cannot be written: ${messageOf(error)}. Choose another folder.`);
  }
}

/** Puts the exercises, their hints and their solutions in a folder. */
export function handOut(folder: string): { written: number; kept: number } {
  const names = [
    "README.md",
    ...EXERCISES.flatMap(({ file, hintFile, solutionFile }) => [file, hintFile, solutionFile]),
  ];
  const files = new Map(names.map((name) => [name, readFileSync(originalOf(name), "utf8")]));
  files.set("tsconfig.json", editorSettings());
  const written = [...files].filter(([name, text]) => writeIfMissing(join(folder, name), text)).length;
  return { written, kept: files.size - written };
}
