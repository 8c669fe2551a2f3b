import { expect, it } from "vitest";
import { history } from "../../support/history-builder.js";

const probed = (run: ReturnType<typeof history>) =>
  run.call(2000, "probe-1").return(5000, "probe-1").call(8000, "probe-2").return(11_000, "probe-2");

it("blames a key with no expiry", () => {
  const run = probed(history().call(0, "A").set(0, "A", { px: null }).fault(1, "kill", { client: "A" }));
  expect(run.kinds()).toEqual(["stuck bug no-expiry"]);
});

it("blames a lease far longer than the TTL", () => {
  const run = probed(history().acquire(0, "A", { px: 1e6 }).fault(2, "kill", { client: "A" }));
  expect(run.kinds()).toEqual(["stuck bug long-lease"]);
});

it("blames renewals that outlive the call", () => {
  const run = probed(
    history().acquire(0, "A").exit(10, "A").return(11, "A").set(900, "A", { px: 5000 }).set(5000, "A", { px: 9000 }),
  );
  expect(run.kinds()).toEqual(["stuck bug leaked-renewal"]);
});

it("blames waiters that keep a dead lease alive", () => {
  const run = probed(
    history()
      .acquire(0, "A", { px: 3000 })
      .fault(2, "kill", { client: "A" })
      .set(2500, "probe-1", { value: "A", px: 9000 }),
  );
  expect(run.kinds()).toEqual(["stuck bug renewed-by-waiters"]);
});

it("is a limit when the server's clock went back", () => {
  const run = probed(
    history().acquire(0, "A").fault(2, "server-clock-jump", { byMs: -20_000 }).fault(3, "kill", { client: "A" }),
  );
  expect(run.kinds()).toEqual(["stuck limit server-clock-jump"]);
});

it("finds nothing when the second fresh client gets in", () => {
  const run = history().call(0, "probe-1").return(3000, "probe-1").acquire(6000, "probe-2");
  expect(run.kinds()).toEqual([]);
});

it("finds nothing when a held-up request took the lock meanwhile", () => {
  const run = probed(history().set(7900, "A"));
  expect(run.kinds()).toEqual([]);
});

it("names the oldest part of the lock that is left, and no waiter behind it or key beside it", () => {
  const run = history().learnedAs({ parts: [{ key: ["stock/", ""] }] });
  run.set(0, "A", { key: "note", px: null }).set(1, "B", { key: "stock/1", px: null });
  const [finding] = probed(run.set(2, "C", { key: "stock/2", px: null }).fault(3, "kill", { client: "B" })).findings();
  expect(finding?.summary).toContain("B's key stock/1");
});

it("names an orphan in a living session, with the delete that failed", () => {
  const node = (key) => ({ key, type: "string", items: [["", ""]], expiresAt: null, sessionMs: 1000 });
  const run = history()
    .learnedAs({ parts: [{ key: ["stock/", ""] }] })
    .call(0, "A")
    .command(1, "A", "create", node("stock/1"))
    .call(2, "B")
    .command(3, "B", "create", node("stock/2"))
    .fault(4, "error-reply", { client: "A" })
    .add({ type: "command", time: 5, client: "A", node: 0, args: ["delete", "stock/1"], reply: "TIMEOUT", changes: [] })
    .return(6, "A", "timed out")
    .command(2500, "A", "ping", node("stock/1"));
  const [finding] = probed(run).findings();
  expect(finding?.summary).toContain("A's key stock/1 was left behind in a session that lived on");
  expect(finding?.story.map(({ text }) => text)).toContain("DELETE stock/1 → TIMEOUT");
});
