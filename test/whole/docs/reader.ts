// Does what a page says, from top to bottom, in a project of its own. A block is one of:
//
//   sh                      each line is run, unless costly.ts lists it
//   text                    what the last command printed; `text from "A" to "B"` is its lines from A to B, and "A$" ends a line
//   ts NAME, jsonl NAME     a file to save, which a later command must name
//   diff NAME               a change to that file, with `@@` between its parts
//   yaml                    a GitHub workflow, whose steps are run
//   protocol                the lines that the lab (→) and a program (←) exchange
//   console                 a session that costly.ts says another test replays
//   (no language)           a diagram with arrows (─▶), which is no sample
//
// After a build, `npx vitest run test/whole/docs -u` writes what is printed now into the `text` blocks.

import { chmodSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { parse } from "yaml";
import { readGreeting, readLine } from "../../../lab/engines/real/clients/exec/protocol.js";
import { CLI, scratchFolder } from "../../support/cli.js";
import { project } from "../../support/project.js";
import { BOUNDED, NOT_RUN_HERE } from "./costly.js";
import { type Block, commandsOf, EXERCISES_PAGE, readPage } from "./pages.js";

const PACKAGES = ["ioredis", "redis-semaphore", "pg", "vitest", "@types"];
const PROTOCOL = resolve("dist/lab/engines/real/clients/exec/protocol.js");

/** It has locklab installed, the tutorial's mended lock, and as much of a clone as `npm start` needs. */
function readersProject(): string {
  const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
  const folder = project(
    {
      "package.json": JSON.stringify({ type: "module", scripts: { start: scripts.start } }),
      "my-lock.ts": readFileSync("examples/ioredis.ts", "utf8"),
      "node_modules/.bin/locklab": `#!/bin/sh\nexec node '${CLI}' "$@"\n`,
    },
    {
      dist: "dist",
      "node_modules/locklab": ".",
      ...Object.fromEntries(PACKAGES.map((name) => [`node_modules/${name}`, `node_modules/${name}`])),
    },
  );
  chmodSync(join(folder, "node_modules/.bin/locklab"), 0o755);
  return folder;
}

/** Gives what the command printed, or nothing if it is not run here. */
async function run(cwd: string, command: string, exitCode = 0): Promise<string | undefined> {
  if (NOT_RUN_HERE.some(([pattern]) => pattern.test(command))) return undefined;
  const bound = BOUNDED.find(([pattern]) => pattern.test(command));
  // PATH stands in for npx, which takes longer to start than most of these take to run.
  const line = (bound ? command.replace(...bound) : command).replace(/^npx (--no )?/, "");
  const PATH = [join(cwd, "node_modules/.bin"), resolve("node_modules/.bin"), process.env.PATH].join(delimiter);
  const env = { PATH, NO_COLOR: "1", LC_ALL: "C", GITHUB_STEP_SUMMARY: join(cwd, "summary.md") };
  const ran = await execa("bash", ["-c", line], { cwd, env, all: true, reject: false });
  expect(ran.exitCode, `${line}\n${ran.all}`).toBe(exitCode);
  return ran.stdout;
}

async function save(cwd: string, name: string, text: string): Promise<void> {
  writeFileSync(join(cwd, name), text);
  if (name.endsWith(".ts"))
    await run(cwd, `tsc --noEmit --strict --skipLibCheck --module nodenext --types node ${name}`);
}

function patched(source: string, diff: string): string {
  const without = (sign: string, part: string) =>
    part.replace(/^(.)(.*\n)/gm, (_, first, rest) => (first === sign ? "" : rest));
  return diff.split("@@\n").reduce((text, part) => {
    expect(text).toContain(without("+", part));
    return text.replace(without("+", part), () => without("-", part));
  }, source);
}

function excerpt(output: string, note: string): string {
  const [from = "", to] = [...note.matchAll(/"(.*?)"/g)].map(([, words]) => words);
  const lines = output.split("\n");
  const first = lines.findIndex((line) => `${line}$`.includes(from));
  const last = to ? lines.findIndex((line, index) => index >= first && line.includes(to)) : lines.length - 1;
  expect(Math.min(first, last), `There is no text ${note} in:\n${output}`).not.toBe(-1);
  return `${lines.slice(first, last + 1).join("\n")}\n`;
}

/** Each job gets a project of its own, as on GitHub, and only artifacts pass between them. */
async function runWorkflow(yaml: string): Promise<void> {
  const artifacts = scratchFolder();
  for (const [name, job] of Object.entries<{ strategy?: { matrix: { shard: number[] } } }>(parse(yaml).jobs)) {
    for (const shard of job.strategy?.matrix.shard ?? [1]) {
      const cwd = readersProject();
      const filled = yaml.replace(/\$\{\{ matrix\.shard }}/g, `${shard}`).replace(/\$\{\{ github\.run_id }}/g, "7");
      for (const step of parse(filled).jobs[name].steps) {
        if (step.run) await run(cwd, step.run);
        else if (step.uses.includes("/upload-artifact"))
          cpSync(join(cwd, step.with.path), join(artifacts, step.with.name), { recursive: true });
        else if (step.uses.includes("/download-artifact"))
          cpSync(artifacts, join(cwd, step.with.path), { recursive: true });
      }
    }
  }
}

async function checkProtocol(cwd: string, text: string): Promise<void> {
  const lines = (arrow: string) => text.split("\n").flatMap((line) => line.split(`${arrow} `).slice(1));
  const [declaration = "", ...answers] = lines("←");
  readGreeting(declaration, String);
  for (const answer of answers) readLine(answer, String);
  await save(cwd, "orders.ts", `export const orders: import("${PROTOCOL}").Order[] = [${lines("→")}];`);
}

/** Gives the page with the output that is printed now. Fails on a sample that does not work, or that nothing runs. */
export async function followPage(path: string): Promise<string> {
  const { source, blocks } = readPage(path);
  const cwd = readersProject();
  if (path === EXERCISES_PAGE) await run(cwd, "locklab workshop init .");
  const printed = new Map<Block, string>();
  const unusedFiles = new Set<string>();
  let output: string | undefined;

  for (const block of blocks) {
    const { language, note, text } = block;
    const where = `${path}:${block.line + 1}`;
    if (language === "sh") {
      for (const { command, exitCode } of commandsOf(block)) {
        output = await run(cwd, command, exitCode);
        if (output !== undefined) for (const word of command.split(" ")) unusedFiles.delete(word);
      }
    } else if (language === "text") {
      printed.set(block, excerpt(output ?? expect.fail(`${where} shows output of no command that ran.`), note));
    } else if (["ts", "jsonl", "diff"].includes(language) && note) {
      await save(cwd, note, language === "diff" ? patched(readFileSync(join(cwd, note), "utf8"), text) : text);
      unusedFiles.add(note);
    } else if (language === "console") {
      expect(path, `Nothing runs the block at ${where}.`).toBe("docs/docker.md");
      for (const [command] of text.matchAll(/(?<=^\$ ).*/gm))
        expect(await run(cwd, command), `${where}: use a sh block and a text block.`).toBeUndefined();
    } else if (language === "yaml") await runWorkflow(text);
    else if (language === "protocol") await checkProtocol(cwd, text);
    else if (language !== "" || !text.includes("─▶")) expect.fail(`Nothing runs the block at ${where}.`);
  }
  expect([...unusedFiles], "No command runs these files.").toEqual([]);

  const lines = source.split(/^/m);
  for (const [{ line, text }, now] of [...printed].reverse()) lines.splice(line + 1, text.split("\n").length - 1, now);
  return lines.join("");
}

export const expectPageToHold = async (path: string) =>
  expect(await followPage(path)).toMatchFileSnapshot(resolve(path));
