import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execaNode } from "execa";
import { describe, expect, it } from "vitest";
import { CLI } from "../../support/cli.js";
import { BOUNDED, NOT_RUN_HERE } from "./costly.js";
import { PAGES, readPage } from "./pages.js";

const { scripts, version } = JSON.parse(readFileSync("package.json", "utf8"));
const help = async (...args: string[]) => (await execaNode(CLI, [...args, "--help"], { nodeOptions: [] })).stdout;
const flagsIn = (text: string): string[] => text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? [];

/** Each command's flags, as `--help` lists them. */
const FLAGS = new Map<string, string[]>();
for (const name of (await help()).match(/(?<=^ {2})(?!help)[a-z]+/gm) ?? [])
  FLAGS.set(name, (await help(name)).match(/(?<=^ {2}(-h, )?)--[a-z-]+/gm) ?? []);
const ALL_FLAGS = [...new Set([...FLAGS.values()].flat())];

/** The lines of a page's blocks of commands. */
const linesOf = (page: string): string[] =>
  readPage(page)
    .blocks.filter(({ language }) => ["sh", "console", "yaml"].includes(language))
    .flatMap(({ text }) => text.split("\n").map((line) => line.replace(/^\$ |^.* run: | +#.*/g, "")));

it.each(PAGES)("%s links only to what exists", (page) => {
  const broken = readPage(page).links.filter((link) => {
    if (link.startsWith("https://")) return false;
    const [file, anchor] = link.split("#");
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(target) || (anchor !== undefined && !readPage(target).anchors.includes(anchor));
  });
  expect(broken).toEqual([]);
});

it("the README leads to every page", () => {
  expect(readPage("README.md").links).toEqual(expect.arrayContaining(PAGES.filter((page) => page.startsWith("docs/"))));
});

it.each(PAGES)("%s names only commands, flags, scripts and versions that exist", (page) => {
  for (const code of [...readPage(page).code, ...linesOf(page)]) {
    const [first = ""] = code.split(" ");
    const command = /(?:^|npx (?:--no )?)locklab ([a-z]+)/.exec(code)?.[1] ?? (FLAGS.has(first) ? first : undefined);
    if (command) expect([...FLAGS.keys()], code).toContain(command);
    const known = command ? FLAGS.get(command) : first.startsWith("--") ? ALL_FLAGS : undefined;
    if (known) expect(known, code).toEqual(expect.arrayContaining(flagsIn(code.replace("npx --no", ""))));
    for (const [script] of code.matchAll(/(?<=npm run )[\w:]+/g)) expect(scripts, code).toHaveProperty([script]);
    for (const [path] of code.matchAll(/(?<=vitest run )test\/\S+|scripts\/[\w-]+\.sh/g))
      expect(existsSync(path), code).toBe(true);
    for (const [named] of code.matchAll(/(?<=locklab-)[\d.]+(?=\.tgz)/g)) expect(named, code).toBe(version);
  }
});

describe("the reference agrees with --help", () => {
  const codeOf = (...names: string[]) => names.flatMap((name) => readPage(`docs/${name}.md`).code);

  it("on the commands", () => {
    const listed = codeOf("commands").flatMap((code) => /^locklab (\w+)/.exec(code)?.[1] ?? []);
    expect(new Set(listed)).toEqual(new Set(FLAGS.keys()));
  });

  it.each([...FLAGS])("on the flags of %s", (name, flags) => {
    const pages = ["check", "workshop"].includes(name) ? ["commands", name] : ["commands"];
    expect(codeOf(...pages).flatMap(flagsIn)).toEqual(expect.arrayContaining(flags));
  });

  it("on the choices of each flag", async () => {
    const text = `${await help("test")}${await help("check")}`.replace(/\s+/g, " ");
    const listed = codeOf("commands", "check").map((code) => code.split(" "));
    const choices = [...text.matchAll(/ (--[a-z-]+) <\w+>(?:(?! --).)*\(choices: (.*?)\)/g)];
    expect(choices).not.toEqual([]);
    for (const [, flag, names = ""] of choices) {
      const expected = JSON.parse(`[${names}]`);
      // `--format` has a paragraph for each of its choices.
      const shown = listed.find(([first, values]) => first === flag && values?.includes("|"))?.[1]?.split("|");
      if (shown) expect(shown, flag).toEqual(expected);
      else expect(listed.flat(), flag).toEqual(expect.arrayContaining(expected));
    }
  });
});

describe("a costly command", () => {
  it.each(NOT_RUN_HERE)("%s is still in %s", (_, file, words) => {
    expect(readFileSync(file, "utf8")).toContain(words);
  });

  it("is listed only while the manual has it", () => {
    const lines = PAGES.flatMap(linesOf);
    expect([...BOUNDED, ...NOT_RUN_HERE].filter(([pattern]) => !lines.some((line) => pattern.test(line)))).toEqual([]);
  });
});
