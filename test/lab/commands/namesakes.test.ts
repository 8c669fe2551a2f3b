import { expect, it } from "vitest";
import { run } from "../../../lab/commands/commands.js";
import { withDistinctNames } from "../../../lab/commands/namesakes.js";
import { inLab } from "../../../lab/runner/lab.js";

it("numbers programs and files of one name in order, past the names that are taken", () => {
  const locks = [
    { declaration: { name: "mine" }, file: "a.ts" },
    { declaration: { name: "mine" }, exec: "first secret" },
    { declaration: { name: "mine-2" }, exec: "other" },
    { declaration: { name: "mine" }, exec: "second secret" },
  ];
  const names = withDistinctNames(locks).map(({ declaration }) => declaration.name);
  expect(names).toEqual(["mine", "mine-3", "mine-2", "mine-4"]);
});

it("leaves a reference lock its name and its expectation, wherever it stands", async () => {
  const { results } = await inLab(1, (lab) => run(lab, ["wrong-release"], ["locks/naive-del.ts", "naive-del"], {}));
  expect(results.map(({ lock, asExpected }) => [lock, asExpected])).toEqual([
    ["naive-del-2", undefined],
    ["naive-del", true],
  ]);
});
