import { expect, it } from "vitest";
import { likeliest } from "../../../lab/learn/lease.js";
import { patternsOf, sharedBy } from "../../../lab/learn/names.js";
import { matchAmong, patternWords } from "../../../lab/model/patterns.js";

it.each([
  ["stock/694d7a", "stock/694d7b", "stock/*"],
  ["/lock/ab12-0000000001", "/lock/cd34-0000000002", "/lock/*"],
  ["lease:01a3185c-5000-7abc:stock", "lease:01a3185c-6d4c-7def:stock", "lease:*:stock"],
  ["a1b2:1", "c3d4:1", "*:*"],
  ["transaction 735", "transaction 736", "transaction *"],
  ["stock_a1.lock", "stock_b2.lock", "stock_*.lock"],
])("takes %s and %s for %s", (first, second, pattern) => {
  expect(patternWords(sharedBy(first, second))).toBe(pattern);
});

it("gives no id to a name that is there for every holder", () => {
  const sample = (id: string) => ({ own: ["stock:info", `stock:${id}`], there: ["stock:info", `stock:${id}`] });
  expect(patternsOf([sample("a1"), sample("b2")]).map(patternWords)).toEqual(["stock:info", "stock:*"]);
});

it("fits a name to the closest pattern, and to the lock whose name it bears", () => {
  const match = (name: string) => matchAmong(name, [["stock:", ""]], [["stock:info"]], ["stock", "a.$&"]);
  expect(match("stock:9")?.lock).toBe("stock");
  expect(match("a.$&:9")?.lock).toBe("a.$&");
  expect(["stock:info", "stock:audit:9", "ab$&:9"].map(match)).toEqual([undefined, undefined, undefined]);
});

it.each([
  [2900, 3200, 3000],
  [9700, 10_150, 10_000],
  [4380, 4610, 4500],
])("takes a lease between %i and %i ms for %i", (low, high, ms) => {
  expect(likeliest(low, high, 3000)).toBe(ms);
});
