import { expect, it } from "vitest";
import { groupedFindings } from "../../reports/groups.js";

const finding = (words: string) => {
  const [check, cause, blame, fails] = words.split(" ");
  return { check, cause, blame, fails: Boolean(fails) };
};
const grouped = (kinds: string[], more = {}) =>
  groupedFindings({ findings: kinds.map(finding), ...more }).map((group) => group.map(({ check }) => check).join("+"));

it("makes one bug of an overlap and the update that it lost, and of nothing else", () => {
  expect(grouped(["lost-update a bug", "overlap a bug", "stuck a bug"])).toEqual(["overlap+lost-update", "stuck"]);
  expect(grouped(["overlap a bug", "lost-update b bug"])).toEqual(["overlap", "lost-update"]);
  expect(grouped(["overlap a limit", "lost-update a bug"])).toEqual(["lost-update", "overlap"]);
});

it("makes one limit of a cause, led by a finding that fails the run", () => {
  expect(grouped(["overlap a limit", "stuck a limit fails", "overlap b limit"])).toEqual(["stuck+overlap", "overlap"]);
});

it("keeps the findings of a log apart", () => {
  expect(grouped(["overlap a limit", "overlap a limit"], { log: {} })).toEqual(["overlap", "overlap"]);
});
