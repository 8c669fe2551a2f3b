import { randomUUID } from "node:crypto";
import { closeSync, lstatSync, mkdirSync, openSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { messageOf, UsageError } from "../lab/model/errors.js";
import type { Report, SavedFinding } from "../lab/model/report.js";

/** Near the top of each HTML, XML and Markdown file, so that a later run knows it for the lab's own. */
export const SIGNATURE = "<!-- Written by locklab, which replaces this file on its next run. -->";

/** How `report.json`, a plan and a history begin. */
const OUR_JSON = /^\{\s*"format":\s*1,\s*"(command|lock|engine)":/;
const OUR_MARKUP = /^(<!doctype html>|<\?xml[^>]*>)?\s*/;

function headOf(path: string): string {
  const head = Buffer.alloc(200);
  const file = openSync(path, "r");
  try {
    return head.toString("utf8", 0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

/** Whether nothing is at `path`, or a file that the lab wrote. A link, a folder or an unreadable file is not ours. */
export function isOursToWrite(path: string): boolean {
  let isThere = false;
  try {
    const entry = lstatSync(path, { throwIfNoEntry: false });
    isThere = entry !== undefined;
    if (!entry?.isFile()) return !isThere;
    const head = headOf(path);
    return OUR_JSON.test(head) || head.replace(OUR_MARKUP, "").startsWith(SIGNATURE);
  } catch {
    // Where the folder itself is at fault, the write will say so.
    return !isThere;
  }
}

/** A verdict was reached, and its report could not be saved. */
export class UnsavedError extends UsageError {
  declare readonly report: Report;

  constructor(message: string, report: Report) {
    super(message);
    // Not enumerable, or test runners would print all of it.
    Object.defineProperty(this, "report", { value: report });
  }

  /** The report without its exit code, and without the paths of the files that were not written. */
  get reached(): object {
    const { files: _, exitCode: __, results, ...head } = this.report;
    const pathless = ({ history: _, replay: __, ...finding }: SavedFinding): object => finding;
    return {
      ...head,
      results: results.map(({ keptHistory: _, ...result }) => ({ ...result, findings: result.findings.map(pathless) })),
    };
  }
}

function cannotWrite(folder: string, error: unknown): UsageError {
  const isFull = ["ENOSPC", "EDQUOT"].includes((error as NodeJS.ErrnoException).code ?? "");
  // Node ends its message with the call and our temporary name.
  const cause = messageOf(error).replace(/, \w+( '.*)?$/s, "");
  return new UsageError(
    isFull
      ? `The report cannot be written to ${folder}: the disk is full (${cause}). Free some space, or choose another folder with --out.`
      : `The report cannot be written to ${folder}: ${cause}. Choose another folder with --out.`,
  );
}

const temporarySuffix = (): string => `.${randomUUID().slice(0, 8)}.tmp`;

/** So that it is told before a long search and not after. It leaves nothing behind, not even the folder. */
export function refuseUnwritable(folder: string): void {
  try {
    let nearest = resolve(folder);
    while (!lstatSync(nearest, { throwIfNoEntry: false }) && dirname(nearest) !== nearest) nearest = dirname(nearest);
    const probe = join(nearest, `locklab${temporarySuffix()}`);
    writeFileSync(probe, "", { flag: "wx" });
    rmSync(probe);
  } catch (error) {
    throw cannotWrite(folder, error);
  }
}

/** Writes every file beside its place before it moves any there, so that a failed write leaves the earlier report whole. */
export async function writeTogether(folder: string, files: ReadonlyMap<string, string>): Promise<void> {
  const suffix = temporarySuffix();
  try {
    mkdirSync(folder, { recursive: true });
    for (const [path, text] of files) writeFileSync(path + suffix, text, { flag: "wx" });
    for (const path of files.keys()) renameSync(path + suffix, path);
  } catch (error) {
    await Promise.allSettled([...files.keys()].map((path) => rm(path + suffix)));
    throw cannotWrite(folder, error);
  }
}

/** Deletes the lab's own files with such a name, apart from the `current` ones. The report stands even if that fails. */
export async function removeEarlier(folder: string, name: RegExp, current: readonly string[]): Promise<void> {
  // Some file systems keep an earlier file's letter case.
  const spared = new Set(current.map((path) => path.toLowerCase()));
  const earlier = (await readdir(folder).catch(() => []))
    .filter((entry) => name.test(entry))
    .map((entry) => join(folder, entry))
    .filter((path) => !spared.has(path.toLowerCase()) && isOursToWrite(path));
  await Promise.allSettled(earlier.map((path) => rm(path)));
}
