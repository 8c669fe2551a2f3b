import { expect, it } from "vitest";
import { replay } from "../../../lab/commands/commands.js";
import { publish } from "../../../lab/commands/publish.js";
import { describeReal } from "../../lab/engines/real/harness.js";
import { workbench } from "../../support/shards.js";
import { bugsIn, FIRST_PLANS, kindOf } from "./support.js";

const { lab, searched, newFolder } = workbench();

describeReal("real servers", () => {
  it.each([
    ["redlock-5", ["overlap stale-grant"]],
    ["redis-semaphore-mutex", ["crash unhandled-rejection", "overlap silent-loss"]],
  ])("confirm that examples/%s.ts has the bugs %j", async (example, kinds) => {
    const bugs = bugsIn(await searched(`examples/${example}.ts`, FIRST_PLANS));
    for (const kind of kinds) {
      const plan = bugs.find((bug) => kindOf(bug) === kind)?.replay ?? "";
      const replayed = bugsIn(
        await publish(await replay(lab, plan, undefined, { confirm: true }), { out: newFolder() }),
      );
      const { confirmed, reason } = replayed.find((bug) => kindOf(bug) === kind) ?? {};
      expect(confirmed, `${kind}: ${reason}`).toBe(true);
    }
  });
});
