import { expect, it } from "vitest";
import { run } from "../../lab/commands/commands.js";
import { carefulLocks } from "../../lab/commands/compare.js";
import { inLab } from "../../lab/runner/lab.js";
import { COMPARED, comparisonTables } from "../../reports/comparison.js";

it("compares the locks of which no bug is expected", async () => {
  const locks = await inLab(1, (lab) => carefulLocks(lab, ["redis", "consul"]));
  expect(locks).toEqual(expect.arrayContaining(["set-nx-lua", "redlock", "consul"]));
  expect(locks.filter((name) => ["naive-del", "redlock-unchecked", "etcd"].includes(name))).toEqual([]);
});

it("tells a lost update from an overlap that a token made harmless", async () => {
  const scenarios = [...COMPARED.scenarios, ...COMPARED.timed];
  const { results } = await inLab(1, (lab) => run(lab, scenarios, ["fenced"], {}));
  const [safety, cost] = comparisonTables(results)
    .split("\n")
    .filter((line) => line.startsWith("| fenced"));
  expect(safety).toBe(
    "| fenced | Redis | two inside | two inside | two inside | n/a | OVERSOLD | two inside | held | two inside |",
  );
  expect(cost).toMatch(/^\| fenced( \| [\d.]+){4} \| .*fencing token \|$/);
});

it("gives a fault's worst outcome, though a lock with votes to spare holds in one of its scenarios", async () => {
  const { results } = await inLab(1, (lab) => run(lab, COMPARED.scenarios, ["redlock"], {}));
  const held = results.filter(({ verdict }) => verdict === "held").map(({ scenario }) => scenario);
  expect(held).toEqual(expect.arrayContaining(["clock-jump", "failover"]));
  const [head, , row] = comparisonTables(results)
    .split("\n")
    .map((line) => line.split(" | "));
  expect(["server lost", "clock jump"].map((column) => row[head.indexOf(column)])).toEqual(["OVERSOLD", "OVERSOLD"]);
});
