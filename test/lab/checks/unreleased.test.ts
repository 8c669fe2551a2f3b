import { describe, expect, it } from "vitest";
import { type HistoryBuilder, history } from "../../support/history-builder.js";

const worked = (lock = {}) => history(lock).learnedAs().acquire(0, "A").exit(100, "A");

it("blames a call that settles with its lock still there, and quotes what it threw", () => {
  expect(worked().return(101, "A").kinds(500)).toEqual(["unreleased bug no-release"]);
  expect(worked().ask(101, "A", "eval", "0").return(102, "A").kinds(500)).toEqual([
    "unreleased bug ineffective-release",
  ]);
  expect(worked().return(101, "A", "no such function").findings(500)).toMatchObject([
    { cause: "failed-release", summary: expect.stringContaining('"no such function"') },
  ]);
});

it.each([
  [199, []],
  [202, ["unreleased bug no-release"]],
])("waits a tenth of a TTL for a release that is not awaited: at %i ms it finds %j", (time, kinds) => {
  expect(worked().return(101, "A").del(time, "A").kinds(500)).toEqual(kinds);
});

it("lets a lock keep its key that says so", () => {
  expect(worked({ releases: false }).return(101, "A").kinds(500)).toEqual([]);
});

it("lets a call leave what keeps nobody out", () => {
  const run = worked().set(50, "A", { key: "audit" }).del(101, "A").return(102, "A");
  expect(run.kinds(500)).toEqual([]);
});

it("excuses a release that a fault touched, and not one that came after a fault", () => {
  const failed = () => worked().ask(101, "A", "eval", "1").return(102, "A");
  expect(failed().fault(100, "reset", { client: "A" }).kinds(500)).toEqual([]);
  expect(failed().fault(50, "reset", { client: "A" }).kinds(500)).toEqual(["unreleased bug ineffective-release"]);
});

it("blames a call that gave up only if no fault touched it at all", () => {
  const gaveUp = () => history().learnedAs().call(0, "A").set(10, "A").return(100, "A");
  expect(gaveUp().kinds(500)).toEqual(["unreleased bug abandoned-attempt"]);
  expect(gaveUp().fault(5, "reset", { client: "A" }).kinds(500)).toEqual([]);
});

it.each([
  [1, ["unreleased bug abandoned-attempt"]],
  [80, []],
])("allows for a client that a stall of %i ms may have made time out", (ms, kinds) => {
  expect(history().learnedAs().call(0, "A").set(10, "A").stall(11, ms).return(100, "A").kinds(500)).toEqual(kinds);
});

it.each([
  [650, []],
  [750, ["unreleased bug abandoned-attempt"]],
])("judges a place in a queue from when its turn comes, at 601: given back at %i", (time, kinds) => {
  const gone = (key) => ({ key, type: "none", items: [], expiresAt: null });
  const run = history()
    .learnedAs({ parts: [{ key: ["stock/", ""] }] })
    .acquire(0, "A", { key: "stock/a" })
    .call(10, "B")
    .set(10, "B", { key: "stock/b" })
    .return(100, "B")
    .exit(600, "A")
    .command(601, "A", "del", gone("stock/a"))
    .return(602, "A")
    .command(time, "B", "del", gone("stock/b"));
  expect(run.kinds(900)).toEqual(kinds);
});

it("does not blame one call for what another on its client still holds", () => {
  const run = history().learnedAs().call(0, "A#2").acquire(0, "A").return(100, "A#2");
  expect(run.kinds(500)).toEqual([]);
});

it.each([
  [[0], []],
  [[0, 1], ["unreleased bug abandoned-attempt"]],
])("counts keys that are left on servers %j of three as %j", (nodes, kinds) => {
  const run = history({ nodes: 3 }).learnedAs().call(0, "A").set(10, "A", { nodes }).return(100, "A");
  expect(run.kinds(500)).toEqual(kinds);
});

it.each([
  [400, []],
  [410, ["unreleased bug unknown"]],
])("takes a fresh client's entry at %i ms, where no mark is left, for %j", (time, kinds) => {
  const run = worked().del(101, "A").return(102, "A").call(300, "probe-1").ask(300, "probe-1");
  expect(run.ask(time, "probe-1").set(time, "probe-1").enter(time, "probe-1").kinds()).toEqual(kinds);
});

it("does not take a fresh client that is slow to ask for one that was kept out", () => {
  const run = worked().del(101, "A").return(102, "A").call(300, "probe-1").ask(300, "probe-1", "incr", "1");
  expect(run.set(900, "probe-1").enter(900, "probe-1").kinds()).toEqual([]);
});

describe("a count of holds that two runs of an acquire raised, and one release lowered", () => {
  const counted = (run: HistoryBuilder, caller: string, secondAt = 601) => {
    const counts = [
      [600, "1"],
      [secondAt, "2"],
      [701, "1"],
    ] as const;
    for (const [time, count] of counts)
      run.command(time, caller, "evalsha", {
        key: "stock",
        type: "hash",
        items: [["id", count]],
        expiresAt: time + 1000,
      });
    return run
      .enter(secondAt + 1, caller)
      .exit(700, caller)
      .return(702, caller);
  };
  const stalled = () => history({ renews: true }).learnedAs().call(0, "A").fault(1, "server-stall", { forMs: 599 });

  it("is told with the resend, though no trace shows it", () => {
    const [finding] = counted(stalled(), "A").findings(1000);
    expect(finding).toMatchObject({
      cause: "resent-acquire",
      summary: expect.stringMatching(/^The server stalled for 599 ms, and A's acquire was sent again and ran twice\./),
    });
    expect(finding.story.filter(({ text }) => text.includes("a second time"))).toMatchObject([{ timeMs: 601 }]);
  });

  it("is a resend too where the acquire was that of a call inside the work", () => {
    const run = history({ renews: true }).learnedAs().call(0, "A");
    const count = (time: number, holds: string, name = "evalsha") =>
      run.command(time, "A", name, { key: "stock", type: "hash", items: [["id", holds]], expiresAt: time + 1000 });
    const inner = { client: "A", call: 9 };
    count(1, "1")
      .enter(2, "A")
      .add({ type: "call", time: 100, key: "stock", within: 0, ...inner });
    count(101, "2").fault(102, "reset", { client: "A" });
    count(300, "3").add({ type: "enter", time: 301, signs: false, ...inner });
    run.add({ type: "exit", time: 400, how: "done", ...inner });
    count(401, "2", "eval").add({ type: "return", time: 402, ...inner });
    count(701, "1", "eval").exit(700, "A").return(702, "A");
    expect(run.kinds(1000)).toEqual(["unreleased bug resent-acquire"]);
  });

  it("is no resend where no fault came", () => {
    const run = counted(history().learnedAs().call(0, "A"), "A");
    expect(run.kinds(1000)).toEqual(["unreleased bug ineffective-release"]);
  });

  it("is left open where the first run may be that of an earlier call that gave up", () => {
    expect(counted(stalled().return(300, "A").call(310, "A#2"), "A#2").kinds(1000)).toEqual([]);
    expect(counted(stalled().return(300, "A").call(610, "A#2"), "A#2", 611).kinds(1000)).toEqual([]);
  });
});
