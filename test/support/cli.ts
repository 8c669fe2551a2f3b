import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execaNode } from "execa";
import { expect, onTestFinished } from "vitest";

export const CLI = resolve("dist/lab/cli/main.js");

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "cli-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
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

/** Runs the built command line as a user would, by default in an empty folder. With `--json`, `report` is what it printed. */
export async function locklab(args: string[], { cwd = scratchFolder(), env = {} } = {}) {
  const { exitCode, stdout, stderr } = await execaNode(CLI, args, {
    cwd,
    env: { NO_COLOR: "1", ...env },
    // Not the flags that vitest runs under.
    nodeOptions: [],
    reject: false,
  });
  return { exitCode, stdout, stderr, cwd, report: args.includes("--json") ? JSON.parse(stdout) : undefined };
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
