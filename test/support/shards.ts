import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { test } from "../../lab/commands/commands.js";
import { merge } from "../../lab/commands/merge/merge.js";
import { publish } from "../../lab/commands/publish.js";
import { Lab } from "../../lab/runner/lab.js";

/** One lab and one folder for a whole test file. */
export function workbench() {
  const lab = new Lab();
  const root = mkdtempSync(join(tmpdir(), "shards-test-"));
  afterAll(async () => {
    await lab.close();
    rmSync(root, { recursive: true, force: true });
  });
  const newFolder = () => mkdtempSync(join(root, "part-"));

  function copyOf(folder: string) {
    const copy = newFolder();
    cpSync(folder, copy, { recursive: true });
    return copy;
  }

  /** Saves what a command finds, and moves the folder, as an artifact is. */
  async function saved(command, options = {}) {
    const out = newFolder();
    await publish(await command(lab, options), { ...options, out });
    const moved = copyOf(out);
    rmSync(out, { recursive: true });
    return moved;
  }

  /** The report of a search. It costs a third of what the command line does, whose simulator must first warm up. */
  async function searched(lock: string, options = {}) {
    return publish(await test(lab, lock, options), { ...options, out: newFolder() });
  }

  const shards = (count: number, command, options = {}) =>
    Promise.all(
      Array.from({ length: count }, (_, at) => saved(command, { ...options, shard: { index: at + 1, count } })),
    );

  async function merged(paths: string[]) {
    const out = newFolder();
    const { findings, failOn } = merge(paths, out);
    return publish(findings, { failOn, out });
  }

  return { lab, saved, searched, shards, merged, copyOf, newFolder };
}

export const reportIn = (folder: string) => JSON.parse(readFileSync(join(folder, "report.json"), "utf8"));

/** With each path cut down to its file's name. */
export const placeless = (report) => JSON.parse(JSON.stringify(report).replace(/"[^"]*part-\w+\//g, '"'));
