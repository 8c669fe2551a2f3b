import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, it } from "vitest";
import { prepareLock } from "../../../lab/learn/lock-under-test.js";
import { timeoutIn } from "../../../lab/learn/timeouts.js";
import { loadLock } from "../../../lab/loading/catalogue.js";
import { kindKey } from "../../../lab/model/finding.js";
import { planBase } from "../../../lab/model/profile.js";
import { Lab } from "../../../lab/runner/lab.js";
import { timeoutPlans } from "../../../lab/workload/mutex/plans/timeout-sweep.js";
import { history } from "../../support/history-builder.js";

describe("with the reply to a command at 100 ms held back", () => {
  const held = () =>
    history().call(99, "A").fault(99, "delay", { client: "A", direction: "replies", ms: 0 }).ask(100, "A", "set");
  const hangUp = (time: number, lastCommandAt = 100) =>
    ({ type: "hang-up", time, client: "A", lastCommandAt }) as const;
  const resent = { retry: { ms: 3000, by: "resending" } };

  it.each([
    ["waiting", held(), undefined],
    ["another command", held().ask(1100, "A", "pexpire"), undefined],
    ["the same command", held().ask(3100, "A", "set"), resent],
    ["that and a return", held().ask(3100, "A", "set").return(6100, "A"), { ...resent, givesUpMs: 6000 }],
    ["a closed connection", held().add(hangUp(3100)), { retry: { ms: 3000, by: "reconnecting" } }],
    ["the closing of an idle one", held().add(hangUp(3100, 50)), undefined],
    ["one that closes as the call returns", held().add(hangUp(3100)).return(3101, "A"), { givesUpMs: 3001 }],
    ["a return at once", held().return(101, "A"), undefined],
    ["a return that only a stall delayed", held().stall(101, 800, "A").return(901, "A"), undefined],
    ["a command that only a stall delayed", held().stall(101, 800).ask(901, "A", "set"), undefined],
    ["a resend that a stall does not explain", held().stall(101, 800).ask(3100, "A", "set"), resent],
  ])("it reads %s", (_, run, timeout) => {
    expect(timeoutIn(run.trial(10_000))).toEqual(timeout);
  });
});

describe("the plans that are sized by a client's timeouts", () => {
  const lab = new Lab(1);
  afterAll(() => lab.close());

  async function swept(file: string) {
    const loaded = await loadLock(lab, fileURLToPath(new URL(`${file}.ts`, import.meta.url)));
    const setup = { ttlMs: 1000, deployment: "standalone", isSearch: true } as const;
    const { runner, lock, profile } = await prepareLock(lab, lab.simulator, loaded, setup);
    const plans = timeoutPlans(profile, lock.declaration).map((plan) => ({ ...planBase(profile, 1), ...plan }));
    const bugs = (await runner.summarise(lock, plans)).flatMap(({ kinds }, index) =>
      kinds.filter(({ blame }) => blame === "bug").map((kind) => `${plans[index].faults[0].kind}: ${kindKey(kind)}`),
    );
    return { notes: profile.notes, plans, bugs };
  }

  it("show a hold count after a stall and after a held reply, though the timeout is four leases long", async () => {
    const { notes, bugs } = await swept("../../whole/mutants/locks/resent-after-timeout");
    expect(notes).toEqual([
      "With no reply, an acquire or a release is sent again after 4.0 s and gives up after 8.0 s, so some faults are sized to outlast that.",
    ]);
    expect(new Set(bugs)).toEqual(
      new Set(["server-stall: unreleased bug resent-acquire", "delay: unreleased bug resent-acquire"]),
    );
  });

  it("show a watchdog that outlives an acquire that gave up", async () => {
    expect((await swept("../../whole/mutants/locks/watchdog-outlives-timeout")).bugs).toContain(
      "server-stall: stuck bug leaked-renewal",
    );
  });

  it("show an inner call's release that runs twice, and so takes the outer call's hold", async () => {
    expect((await swept("counts-down-twice")).bugs.filter((bug) => !bug.includes("lost-update"))).toEqual([
      "delay: overlap bug early-release",
    ]);
  });

  it("are none for a client that waits for ever", async () => {
    expect(await swept("../../whole/careful/locks/counted-base")).toEqual({ notes: [], plans: [], bugs: [] });
  });
});
