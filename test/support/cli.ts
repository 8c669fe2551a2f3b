import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { execaNode, type Options } from "execa";
import { expect, onTestFinished } from "vitest";
import { DEFAULT_OUT } from "../../lab/model/report.js";
import { copyFiles, evidenceFolder } from "./evidence.js";

export const CLI = resolve("dist/lab/cli/main.js");

const KEEP_TRIALS = pathToFileURL("test/support/keep-trials.mjs");

/** A folder that is removed when the test ends. A failed test keeps a copy. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "cli-test-"));
  onTestFinished(({ task }) => {
    const copy = task.result?.state === "fail" && evidenceFolder(basename(folder));
    if (copy) copyFiles(folder, copy);
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

/** A folder with `lock.ts`: a reference lock with one piece of its text replaced. */
export function folderWithEditedLock(name: string, text: string, replacement: string) {
  const folder = scratchFolder();
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"), "junction");
  const source = readFileSync(`locks/${name}.ts`, "utf8");
  expect(source).toContain(text);
  writeFileSync(join(folder, "lock.ts"), source.replace(text, replacement));
  return folder;
}

/** Starts the built command line. Its command, its output and its report are kept if the test fails. */
export function startLocklab(args: string[], options: Options & { cwd: string }) {
  const kept = evidenceFolder("locklab");
  const copyTo = (name: string) => (kept ? ["pipe", { file: join(kept, name) }] : "pipe");
  // Only where tests run in real time, since loading the real engine slows every start.
  const keepsTrials = kept && process.env.TESTED_ENGINE;
  const lab = execaNode(CLI, args, {
    // Not the flags that vitest runs under.
    nodeOptions: keepsTrials ? [`--import=${KEEP_TRIALS}?${new URLSearchParams({ folder: kept })}`] : [],
    stdout: copyTo("stdout"),
    stderr: copyTo("stderr"),
    reject: false,
    ...options,
  });
  if (kept) {
    writeFileSync(join(kept, "command.json"), JSON.stringify({ args, ...options }, null, 2));
    const out = resolve(options.cwd, args.find((_, at) => args[at - 1] === "--out") ?? DEFAULT_OUT);
    // At once, since the test's next run may write to the same folder.
    lab.once(
      "exit",
      () => existsSync(kept) && existsSync(join(out, "report.json")) && copyFiles(out, join(kept, "report")),
    );
  }
  return lab;
}

/** What a command prints on standard error once it has taken long, as any may on a busy machine. */
const PROGRESS = /^.* after \d+ seconds\.(\n|$)/gm;

/** Runs the built command line as a user would, by default in an empty folder. With `--json`, `report` is what it printed. */
export async function locklab(args: string[], { cwd = scratchFolder(), env = {} } = {}) {
  const { exitCode, stdout, stderr } = await startLocklab(args, { cwd, env: { NO_COLOR: "1", ...env } });
  const report = args.includes("--json") ? JSON.parse(stdout) : undefined;
  return { exitCode, stdout, stderr: stderr.replace(PROGRESS, ""), cwd, report };
}

export function expectOneLine({ exitCode, stdout, stderr }, cause) {
  expect(stderr).toMatch(cause);
  expect(stderr.split("\n")).toHaveLength(1);
  expect(stdout).toBe("");
  expect(exitCode).toBe(2);
}

/** The environment of a machine whose Docker is down. */
export const noDocker = () => ({ DOCKER_HOST: `unix://${join(scratchFolder(), "docker.sock")}` });

/** The cells of a suite that are not as expected, with what explains them. */
export const surprises = (report) =>
  report.results
    .filter((result) => result.asExpected !== true)
    .map(({ lock, scenario, expected, reason, findings }) => ({
      lock,
      scenario,
      expected,
      reason,
      found: findings.map((f) => f.summary),
    }));
