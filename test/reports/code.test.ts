import { expect, it } from "vitest";
import { fewUnreachedWords, frameLines, placeWords, storySources } from "../../reports/code.js";

const at = (file: string, line = 7) => ({ file, line });
const sourcesOf = (...files) => storySources({ story: files.map((file) => ({ source: file && at(file) })) });

it("names a story's files shortly, a library's by its package, and two of one name by their paths", () => {
  expect(sourcesOf("src/lock.ts", undefined, "src/mutex/index.ts")).toEqual(["lock.ts:7", "", "mutex/index.ts:7"]);
  expect(sourcesOf("../node_modules/.pnpm/x/node_modules/@a/b/dist/index.js")).toEqual(["@a/b/index.js:7"]);
  expect(sourcesOf("a/lock.ts", "b/lock.ts")).toEqual(["a/lock.ts:7", "b/lock.ts:7"]);
});

it("gives the whole path of the line to look at, and of the user's call", () => {
  const code = { role: "the release", from: 7, lines: [], calledFrom: at("src/lock.ts", 3) };
  expect(placeWords({ source: at("node_modules/b/lib/index.js"), code })).toBe(
    "Look at node_modules/b/lib/index.js:7, the release. It was called from src/lock.ts:3.",
  );
  expect(placeWords({})).toBeUndefined();
});

it("keeps a frame aligned across tabs and wider numbers, and shows its control characters", () => {
  const code = { from: 9, lines: ["\t\tif (held)", "\t\t\tdel();\u001b[2J", ""] };
  expect(frameLines({ source: at("lock.ts", 10), code })).toEqual([
    "   9 │ if (held)",
    "> 10 │     del();\\u001b[2J",
    "  11 │",
  ]);
});

it("lists a few unreached places, the user's own first, and counts the rest", () => {
  const library = [1, 3, 5, 7, 9].map((from) => ({ file: "node_modules/b/a.js", from, to: from }));
  const own = { file: "src/lock.ts", from: 30, to: 32 };
  expect(fewUnreachedWords([...library.slice(0, 4), own])).toBe(
    "No trial reached these lines: src/lock.ts:30-32; node_modules/b/a.js:1, 3, 5, 7.",
  );
  expect(fewUnreachedWords([...library, own])).toMatch(/5, 7\. --verbose lists 1 more place\.$/);
});
