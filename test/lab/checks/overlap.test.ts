import { expect, it } from "vitest";
import { history } from "../../support/history-builder.js";

it("finds nothing when holders take turns", () => {
  const run = history().acquire(0, "A").release(100, "A").acquire(200, "B");
  expect(run.kinds()).toEqual([]);
});

it("keeps keys apart", () => {
  const run = history().acquire(0, "A").call(10, "B", "other").set(10, "B", { key: "other" }).enter(11, "B");
  expect(run.kinds()).toEqual([]);
});

it("does not count a killed client as inside", () => {
  const run = history().acquire(0, "A").fault(100, "kill", { client: "A" }).acquire(1100, "B");
  expect(run.kinds()).toEqual([]);
});

it("calls work that outlasts its lease a limit", () => {
  const run = history().acquire(0, "A").acquire(1100, "B");
  expect(run.kinds()).toEqual(["overlap limit slow-work"]);
});

it("calls a pause a limit", () => {
  const run = history()
    .acquire(0, "A")
    .fault(100, "pause", { client: "A", forMs: 1500 })
    .acquire(1100, "B")
    .exit(1700, "A");
  expect(run.kinds()).toEqual(["overlap limit pause"]);
});

it("calls a cut-off renewing holder with no signs a limit", () => {
  const run = history({ renews: true })
    .acquire(0, "A")
    .fault(100, "partition", { client: "A", forMs: 2000 })
    .acquire(1100, "B");
  expect(run.kinds()).toEqual(["overlap limit network"]);
});

it("blames a renewing lock that one error stops", () => {
  const run = history({ renews: true }).acquire(0, "A").fault(300, "error-reply", { client: "A" }).acquire(1100, "B");
  expect(run.kinds()).toEqual(["overlap bug no-renewal"]);
});

it("blames a signal that stays good after the lease", () => {
  const run = history()
    .acquire(0, "A", { goodUntil: 1300 })
    .fault(100, "partition", { client: "A", forMs: 2000 })
    .acquire(1100, "B");
  expect(run.kinds()).toEqual(["overlap bug silent-loss"]);
});

it("does not blame a lock that warned in time", () => {
  const run = history()
    .acquire(0, "A", { goodUntil: 900 })
    .look(950, "A", false)
    .fault(100, "partition", { client: "A", forMs: 2000 })
    .acquire(1100, "B");
  expect(run.kinds()).toEqual(["overlap limit slow-work"]);
});

it("blames a late grant that is entered with a good signal", () => {
  const run = history().call(0, "A").set(0, "A").acquire(1100, "B").enter(1200, "A", { goodUntil: 1200 });
  expect(run.kinds()).toEqual(["overlap bug stale-grant"]);
});

it("calls a late grant a limit when the lock gives no sign", () => {
  const run = history()
    .call(0, "A")
    .set(0, "A")
    .fault(0, "delay", { client: "A", direction: "replies", ms: 1200 })
    .acquire(1100, "B")
    .enter(1200, "A");
  expect(run.kinds()).toEqual(["overlap limit stale-grant"]);
});

it("blames a lease far shorter than the TTL", () => {
  const run = history().acquire(0, "A", { px: 10 }).acquire(50, "B");
  expect(run.kinds()).toEqual(["overlap bug short-lease"]);
});

it("blames a release from inside", () => {
  const run = history().acquire(0, "A").del(10, "A").acquire(50, "B");
  expect(run.kinds()).toEqual(["overlap bug early-release"]);
});

it("tells a release by another call on the same client apart", () => {
  const run = history().acquire(0, "A").acquire(1100, "A#2").release(1200, "A").acquire(1300, "B");
  expect(run.kinds()).toEqual(["overlap limit slow-work", "overlap bug sibling-release"]);
});

it("names the holder with no grant, though it came first", () => {
  const [finding] = history().call(0, "A").enter(1, "A").acquire(50, "B").findings();
  expect(finding).toMatchObject({
    blame: "bug",
    cause: "no-grant",
    summary: "No server had granted A a lease, and B entered while A was still inside.",
  });
});

it("blames a holder with a minority of the servers", () => {
  const run = history({ nodes: 3 })
    .acquire(0, "A")
    .acquire(50, "B", { nodes: [1, 2] });
  expect(run.kinds()).toEqual(["overlap bug no-quorum"]);
});

it("allows as many as there are permits, and no more", () => {
  const run = history({ permits: 2 }).acquire(0, "A", { key: "1" }).acquire(10, "B", { key: "2" });
  expect(run.kinds()).toEqual([]);
  expect(run.acquire(20, "C", { key: "3" }).kinds()).toEqual(["overlap bug double-grant"]);
});

it("calls a design fault a limit", () => {
  const run = history().acquire(0, "A").fault(100, "failover", {}).acquire(200, "B");
  expect(run.kinds()).toEqual(["overlap limit failover"]);
});

it("blames a design fault that the lock claims to survive", () => {
  const run = history({ survives: ["failover"] })
    .acquire(0, "A")
    .fault(100, "failover", {})
    .acquire(200, "B");
  expect(run.kinds()).toEqual(["overlap bug failover"]);
});

it("excuses a second failover of one server", () => {
  const run = history({ survives: ["failover"] })
    .fault(0, "failover", {})
    .acquire(10, "A")
    .fault(100, "failover", {})
    .acquire(200, "B");
  expect(run.kinds()).toEqual(["overlap limit failover"]);
});

it("is not excused by a design fault that comes later", () => {
  const run = history().acquire(0, "A").del(10, "A").acquire(50, "B").fault(100, "eviction", {});
  expect(run.kinds()).toEqual(["overlap bug early-release"]);
});

it.each([
  [1199, "limit"],
  [1201, "bug"],
])("calls an entry at %i ms, on a lease that was over when it heard from its server at 1100, a %s", (time, blame) => {
  const late = history().call(0, "A").set(0, "A").fault(1, "pause", { client: "A", forMs: 1090 });
  const run = late.acquire(1050, "B").ask(1100, "A").enter(time, "A");
  expect(run.kinds()).toEqual([`overlap ${blame} stale-grant`]);
});

it("blames a waiter that is let in long after its place ran out, though it is told so as it enters", () => {
  const run = history()
    .learnedAs({ parts: [{ key: ["stock/", ""] }] })
    .acquire(0, "A", { key: "stock/a", px: 2000 })
    .call(100, "B")
    .set(100, "B", { key: "stock/b" })
    .fault(200, "partition", { client: "B", forMs: 1300 })
    .ask(1500, "B")
    .exit(1900, "A")
    .add({ type: "enter", time: 2010, client: "B", call: 1, signs: true })
    .look(2010, "B", false)
    .acquire(2020, "C", { key: "stock/c", goodUntil: 2100 });
  expect(run.findings()).toMatchObject([
    { blame: "bug", cause: "stale-grant", fix: expect.stringContaining("own entry is still there") },
  ]);
});

it("does not count the time in which a late entrant was paused", () => {
  const run = history().call(0, "A").set(0, "A").acquire(1050, "B").ask(1100, "A").enter(1500, "A");
  expect(run.fault(1110, "pause", { client: "A", forMs: 380 }).kinds()).toEqual(["overlap limit stale-grant"]);
});

it("holds a lock to renewing that was seen to, whatever it declares", () => {
  const run = history().learnedAs({ renews: true }).acquire(0, "A").fault(300, "error-reply", { client: "A" });
  expect(run.acquire(1100, "B").kinds()).toEqual(["overlap bug no-renewal"]);
});

it("says that it cannot tell why, and shows the commands, where no grant can be seen", () => {
  const run = history().learnedAs({ parts: [] });
  const [finding] = run.call(0, "A").ask(0, "A", "lpop", "1").enter(1, "A").acquire(50, "B").findings();
  expect(finding).toMatchObject({ blame: "bug", cause: "unknown" });
  expect(finding?.story.map(({ text }) => text)).toEqual(expect.arrayContaining(["LPOP stock → 1", "enters stock"]));
});

it("tells of two calls that one grant let in", () => {
  const run = history().learnedAs().acquire(0, "A").call(10, "A#2").ask(10, "A#2").enter(11, "A#2");
  expect(run.kinds()).toEqual(["overlap bug shared-owner"]);
});

it("advises no fencing for a lock that fences, and no renewal for one that renews", () => {
  const fixOf = (lock, entry) => history(lock).acquire(0, "A", entry).acquire(1100, "B").findings().at(-1)?.fix;
  expect(fixOf({}, {})).toBe("Renew the lease while working, or fence the resource.");
  expect(fixOf({}, { token: 1 })).toBe("Renew the lease while working.");
  expect(fixOf({ renews: true }, { goodUntil: 900 })).not.toMatch(/^Renew the lease/);
});
