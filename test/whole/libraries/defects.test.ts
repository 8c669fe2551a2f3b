import { describe, expect, it } from "vitest";
import { workbench } from "../../support/shards.js";
import { bugsIn, FIRST_PLANS, kindOf } from "./support.js";

const { searched } = workbench();

const USING = ["overlap stale-grant", "overlap silent-loss"];

describe("a search with default settings", () => {
  it.each([
    ["redlock-5", USING],
    ["redlock-5-two-nodes", ["hang pending-acquire"]],
    ["sesamecare-redlock", USING],
    ["sesamecare-redlock-two-nodes", ["hang pending-acquire"]],
    ["redis-semaphore-mutex", ["crash unhandled-rejection", "overlap silent-loss"]],
    ["nestjs/lock", ["foreign-release unchecked-release"]],
  ])("finds the known defects of examples/%s.ts", async (example, kinds) => {
    const bugs = bugsIn(await searched(`examples/${example}.ts`, FIRST_PLANS));
    expect(bugs.map(kindOf)).toEqual(expect.arrayContaining(kinds));
    for (const { source } of bugs)
      expect(source.file).toMatch(/^(node_modules\/(.*\/)?(redlock|redis-semaphore)\/|examples\/nestjs\/src\/)/);
  });

  it("tells a semaphore's sweep by a stale timestamp as that, in an acquire or a renewal", async () => {
    const bugs = bugsIn(await searched("examples/redis-semaphore-redlock.ts"));
    const removals = bugs.filter(({ check, cause }) => check === "foreign-release" || cause.endsWith("-release"));
    expect(bugs.map(kindOf)).toEqual(expect.arrayContaining(["overlap double-grant", "foreign-release early-sweep"]));
    expect(removals.map(({ cause }) => cause)).not.toContain("unchecked-release");
    expect(removals.map(({ cause }) => cause)).not.toContain("early-release");
  });
});
