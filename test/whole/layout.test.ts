import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";

const sourcesIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => join(folder, file));

const withoutExtension = (file) => file.replace(/\.[jt]sx?$/, "");

/** Every import of one source file by another: of values, of types, and on demand. */
const IMPORTS = ["lab", "reports", "workshop"].flatMap(sourcesIn).flatMap((file) =>
  [...readFileSync(file, "utf8").matchAll(/(?:from |import\(|import )"(\.\.?\/[^"]+\.js)"/g)].map(([, path]) => ({
    from: withoutExtension(file),
    to: withoutExtension(join(dirname(file), path)),
  })),
);

/** The folders as the architecture page lists them: each may import only those below it. */
const LAYERS = [
  ...readFileSync("docs/architecture.md", "utf8").matchAll(/^\| `((?:lab\/[\w*-]+|reports|workshop))` /gm),
].map(([, folder]) => folder);

const layerOf = (file) =>
  LAYERS.findIndex((layer) => (layer === "lab/*" ? dirname(file) === "lab" : file.startsWith(layer + sep)));

test("the architecture page lists every folder", () => {
  const files = new Set(IMPORTS.flatMap(({ from, to }) => [from, to]));
  expect([...files].filter((file) => layerOf(file) < 0)).toEqual([]);
  expect(LAYERS.filter((layer) => layer !== "lab/*" && !existsSync(layer))).toEqual([]);
});

test("no import runs back up the list of folders", () => {
  expect(IMPORTS.filter(({ from, to }) => layerOf(to) < layerOf(from))).toEqual([]);
});

test("inside a folder, its files and subfolders import each other in no circle", () => {
  // An import joins the two entries of the deepest folder that has both its ends.
  const uses = new Map();
  for (const { from, to } of IMPORTS.filter(({ from, to }) => layerOf(from) === layerOf(to))) {
    const [importer, imported] = [from.split(sep), to.split(sep)];
    const depth = importer.findIndex((name, index) => name !== imported[index]) + 1;
    const [user, used] = [importer, imported].map((names) => names.slice(0, depth).join("/"));
    uses.set(user, new Map(uses.get(user)).set(used, `${from} -> ${to}`));
  }
  const circles = [];
  const done = new Set();
  const visit = (entry, path, steps) => {
    if (path.includes(entry)) circles.push(steps.slice(path.indexOf(entry)).join(", "));
    else if (!done.has(entry)) {
      for (const [used, step] of uses.get(entry) ?? []) visit(used, [...path, entry], [...steps, step]);
      done.add(entry);
    }
  };
  for (const entry of uses.keys()) visit(entry, [], []);
  expect(circles).toEqual([]);
});

test("no two files export a type of the same name", () => {
  const homes = new Map();
  for (const file of ["lab", "reports", "workshop"].flatMap(sourcesIn)) {
    for (const [, name] of readFileSync(file, "utf8").matchAll(
      /^export (?:abstract )?(?:interface|class|type) (\w+)/gm,
    ))
      homes.set(name, [...(homes.get(name) ?? []), file]);
  }
  const twice = [...homes].filter(([, files]) => files.length > 1);
  expect(twice.map(([name, files]) => `${name}: ${files.join(" ")}`)).toEqual([]);
});

test("each test stands in the folder that mirrors its source, or among those of the whole product", () => {
  const mirrored = sourcesIn("test").filter((file) => file.endsWith(".test.ts") && !file.startsWith("test/whole/"));
  expect(mirrored.filter((file) => !existsSync(dirname(file).replace(/^test\/?/, "")))).toEqual([]);
});
