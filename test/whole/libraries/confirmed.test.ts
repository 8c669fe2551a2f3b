import { expect, it } from "vitest";
import { describeReal } from "../../lab/engines/real/harness.js";
import { bugsOf, FIRST_PLANS, kindOf } from "./support.js";

describeReal("real servers", () => {
  it.each([
    ["redlock-5", ["overlap stale-grant"]],
    ["redis-semaphore-mutex", ["crash unhandled-rejection", "overlap silent-loss"]],
  ])("confirm that examples/%s.ts has the bugs %j", async (example, kinds) => {
    const bugs = await bugsOf("test", `examples/${example}.ts`, ...FIRST_PLANS);
    for (const kind of kinds) {
      const plan = bugs.find((bug) => kindOf(bug) === kind)?.replay ?? "";
      const replayed = await bugsOf("replay", plan, "--confirm");
      const { confirmed, reason } = replayed.find((bug) => kindOf(bug) === kind) ?? {};
      expect(confirmed, `${kind}: ${reason}`).toBe(true);
    }
  });
});
