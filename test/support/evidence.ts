import { AsyncLocalStorage } from "node:async_hooks";
import { cpSync, lstatSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

/** The running test's folder, which is removed if it passes. See `keep-failures.ts`. */
export const testFolder = new AsyncLocalStorage<string>();

export const folderOf = (runFolder: string, { id, name }: { id: string; name: string }): string =>
  join(runFolder, `${name.replace(/\W+/g, "-").slice(0, 60)}.${id}`);

/** A new folder for one thing that the test did, numbered in order. Outside a test there is none. */
export function evidenceFolder(name: string): string | undefined {
  const parent = testFolder.getStore();
  if (parent === undefined) return undefined;
  mkdirSync(parent, { recursive: true });
  return mkdirSync(join(parent, `${readdirSync(parent).length + 1}-${name}`), { recursive: true });
}

export function keepHistory<History>(history: History): History {
  const folder = evidenceFolder("trial");
  if (folder) writeFileSync(join(folder, "history.json"), JSON.stringify(history));
  return history;
}

export function copyFiles(from: string, to: string): void {
  const filter = (path: string): boolean => {
    const entry = lstatSync(path, { throwIfNoEntry: false });
    return entry?.isDirectory() ? basename(path) !== "node_modules" : entry?.isFile() === true;
  };
  cpSync(from, to, { recursive: true, filter });
}
