import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { annotations } from "../../reports/github.js";
import { inert } from "../../reports/workflow-commands.js";
import { locklab, scratchFolder } from "../support/cli.js";

afterEach(() => void vi.unstubAllEnvs());

const annotated = (finding: object, more = {}) => {
  const findings = [{ check: "crash", cause: "exit", blame: "bug", fails: true, summary: "S.", fix: "F.", ...finding }];
  return annotations({ results: [{ lock: "a", scenario: null, findings, ...more }] });
};

it("marks the user's call where the line is a library's, by its path from the workspace", () => {
  vi.stubEnv("GITHUB_WORKSPACE", resolve("lab"));
  const code = { role: "the exit", calledFrom: { file: "lab/a,b:%.ts", line: 3 } };
  expect(annotated({ source: { file: "node_modules/b/index.js", line: 9 }, code, summary: "100%\n::x" })).toBe(
    "::error file=a%2Cb%3A%25.ts,line=3,title=Bug in a%3A crash%2C exit::100%25 ::x%0A" +
      "Look at node_modules/b/index.js:9, the exit. It was called from lab/a,b:%25.ts:3.%0AFix: F.\n",
  );
});

it("has one with no place for a finding with no line or an unexpected cell, and none for what passes", () => {
  expect(annotated({})).toMatch(/^::error title=[^\n]*\n$/);
  expect(annotated({ fails: false })).toBe("");
  expect(annotated({ fails: false }, { exitCode: 1 })).toMatch(/^::error title=a is not as expected::/);
});

it("changes what would be a workflow command, and only on GitHub", () => {
  const text = "a::b\n \u200b::error::x\nsay ##[error]x";
  expect(inert(text)).toBe(text);
  vi.stubEnv("GITHUB_ACTIONS", "true");
  expect(inert(text)).toBe("a::b\n \u200b\\u003a:error::x\nsay #\\u0023[error]x");
});

it("prints one annotation for each bug, beside a report or JSON in which a lock's name commands nothing", async () => {
  const [workspace, name] = [scratchFolder(), "::warning::x ##[error]y"];
  const cwd = join(workspace, "app");
  mkdirSync(cwd);
  symlinkSync(resolve("node_modules"), join(cwd, "node_modules"), "junction");
  const lock = `import { Redis } from "ioredis";
export default { name: "${name}", connect({ servers }) {
  const redis = new Redis(servers[0]);
  return { close: () => redis.disconnect(), withLock: async (key, work) => {
    await redis.set(key, "x", "PX", 1000);
    await work();
  } };
} };`;
  writeFileSync(join(cwd, "lock.mjs"), lock);
  const env = { GITHUB_ACTIONS: "true", GITHUB_WORKSPACE: workspace };
  const run = (...flags) => locklab(["run", "calm", "--lock", "lock.mjs", ...flags], { cwd, env });
  const [text, json] = [await run(), await run("--json")];
  const commands = text.stdout.split("\n").filter((line) => /^\s*::|##\[/.test(line));
  expect(commands).toEqual(json.stderr.split("\n"));
  expect(commands.filter((line) => /overlap|lost-update/.test(line))).toHaveLength(1);
  for (const line of commands) expect(line).toMatch(/^::error file=app\/lock\.mjs,line=\d+,title=/);
  expect(json.report.results[0].lock).toBe(name);
  expect(json.stdout + json.stderr).not.toContain("##[");
});
