import { describe, expect, it } from "vitest";
import { bugsOf, kindOf } from "./support.js";

const USING = ["overlap stale-grant", "overlap silent-loss"];

describe("a search with default settings", () => {
  it.each([
    ["redlock-5", USING],
    ["redlock-5-two-nodes", ["hang pending-acquire"]],
    ["sesamecare-redlock", USING],
    ["sesamecare-redlock-two-nodes", ["hang pending-acquire"]],
    ["redis-semaphore-mutex", ["crash unhandled-rejection", "overlap silent-loss"]],
    ["redis-semaphore-redlock", ["overlap double-grant"]],
    ["nestjs/lock", ["foreign-release unchecked-release"]],
  ])("finds the known defects of examples/%s.ts", async (example, kinds) => {
    const bugs = await bugsOf("test", `examples/${example}.ts`);
    expect(bugs.map(kindOf)).toEqual(expect.arrayContaining(kinds));
  });
});
