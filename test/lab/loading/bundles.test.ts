import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { buildBundle } from "../../../lab/loading/build-bundle.js";
import { compileBundle } from "../../../lab/sandbox/instantiate.js";
import { project } from "../../support/project.js";

async function loaderOf(files: Record<string, string>): Promise<() => Promise<unknown>> {
  const [entry = ""] = Object.keys(files);
  return compileBundle(await buildBundle(join(project(files), entry)));
}

describe("a bundle's default export", () => {
  it.each<[string, Record<string, string>]>([
    [".mts with top-level await", { "a.mts": 'export default (await Promise.resolve("ok")) as string' }],
    [".mjs with a shebang", { "a.mjs": '#!/usr/bin/env node\nexport default "ok"' }],
    [".cjs", { "a.cjs": 'module.exports = require("node:path").basename("/ok")' }],
    [".js compiled from ESM", { "a.js": 'exports.__esModule = true; exports.default = "ok"' }],
    ["a BOM and CRLF", { "a.ts": '\uFEFFimport {\r\n basename } from "path";\r\nexport default basename("/ok");\r\n' }],
    [
      "a path with spaces and Chinese",
      { "我的 locks/a.ts": 'export { default } from "./锁 b"', "我的 locks/锁 b.js": 'export default "ok"' },
    ],
    ["a dynamic import", { "a.mjs": 'export default (await import("node:path")).basename("/ok")' }],
    ["a JSON import", { "a.mjs": 'export { default } from "./b.json" with { type: "json" }', "b.json": '"ok"' }],
    [
      "a file beside it",
      {
        "a.mjs": 'import fs from "fs"; export default fs.readFileSync(new URL("b.lua", import.meta.url), "utf8")',
        "b.lua": "ok",
      },
    ],
    [
      "its own require",
      {
        "a.mjs": `import { createRequire } from "module"; import b from "./b.cjs";
          const require = createRequire(import.meta.url); export default require("./c.json") + b`,
        "b.cjs": 'module.exports = require("path").basename("/k")',
        "c.json": '"o"',
      },
    ],
    [
      "the rest of import.meta",
      { "a.ts": 'const { url } = import.meta; export default import.meta.env?.MODE ?? (url && "ok")' },
    ],
    ["a global read by its bare name", { "a.cjs": 'global.state = "ok"; module.exports = state' }],
    [
      "a path alias",
      {
        "a.ts": 'export { default } from "@/b"',
        "src/b.ts": 'export default "ok"',
        "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
      },
    ],
    [
      "a package that asks for a missing optional one",
      {
        "a.ts": 'export { default } from "b"',
        "node_modules/b/index.js": 'try { require("absent") } catch { module.exports = "ok" }',
      },
    ],
    ["an optional require of its own", { "a.cjs": 'try { require("absent") } catch { module.exports = "ok" }' }],
    [
      "sloppy CommonJS",
      {
        "a.ts": 'export { default } from "b"',
        "node_modules/b/index.js": 'var package = 0644; module.exports = package && "ok"',
      },
    ],
  ])("is reached through %s", async (_, files) => {
    expect(await (await loaderOf(files))()).toBe("ok");
  });
});

it("gives each client its own modules and globals", async () => {
  const load = await loaderOf({
    "a.mjs": 'import list from "./b.mjs"; globalThis.seen ??= []; export default [list.push(1), seen.push(1)]',
    "b.mjs": "export default []",
  });
  expect([await load(), await load()]).toEqual([
    [1, 1],
    [1, 1],
  ]);
  expect("seen" in globalThis).toBe(false);
});

it("keeps the name of every function and class, even of those that bundling renames", async () => {
  const source = (tag: string) => `
    function declared() { return "${tag}"; }
    const arrow = async (first, second) => {
      const inner = function () {
        return ["}", "inner"].concat({
          tag: "${tag}",
        }, "inner");
      };
      return inner;
    };
    const holder = { member: () => { return declared; }, other: function own() { return own; } };
    class Failure extends Error { static of = () => new Failure(); }
    export default [declared, arrow, await arrow(), holder.member, holder.other, Failure];`;
  const load = await loaderOf({
    "a.mjs": 'import b from "./b.mjs"; import c from "./c.mjs"; export default [b, c]',
    "b.mjs": source("b"),
    "c.mjs": source("c"),
  });
  for (const functions of await load()) {
    expect(functions.map(({ name }) => name)).toEqual(["declared", "arrow", "inner", "member", "own", "Failure"]);
    expect(functions[2]()).toEqual(["}", "inner", { tag: functions[0]() }, "inner"]);
  }
});

it("follows pnpm's links, and records the versions behind them", async () => {
  const store = "node_modules/.pnpm/lock@1.2.3/node_modules";
  const folder = project({
    "a.ts": 'export { default } from "lock"',
    [`${store}/lock/package.json`]: '{ "name": "lock", "version": "1.2.3" }',
    [`${store}/lock/index.js`]: 'module.exports = require("hidden")',
    [`${store}/hidden/index.js`]: 'module.exports = "ok"',
  });
  symlinkSync(join(folder, store, "lock"), join(folder, "node_modules/lock"), "junction");
  const bundle = await buildBundle(join(folder, "a.ts"));
  expect(bundle.packages).toEqual({ lock: "1.2.3" });
  expect(await compileBundle(bundle)()).toBe("ok");
});
