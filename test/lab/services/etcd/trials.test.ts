import { expect, it } from "vitest";
import { jepsenEtcd } from "../../../../lab/commands/experiments/jepsen-etcd.js";
import { findEtcd } from "../../../../lab/services/etcd/server.js";
import { expectCallSites } from "../../../support/call-sites.js";
import { folderWithEditedLock, locklab, scratchFolder } from "../../../support/cli.js";
import { describeWithPrograms, REAL_ENGINE } from "../../../support/real-servers.js";
import { ENGINE, writeLeaderCutOff } from "../support.js";

const { path = "etcd" } = await findEtcd();

const NO_DEADLINE = ["askedAt + 0.9 * ttlMs - performance.now()", "ttlMs"];

async function bugsOfMutant(lock: string, [text, replacement]: string[], scenario: string) {
  const cwd = folderWithEditedLock(lock, text, replacement);
  const { report, exitCode } = await locklab(["run", scenario, "--lock", "./lock.ts", ...ENGINE, "--json"], { cwd });
  expect(exitCode, report.results[0].reason).toBe(1);
  return report.results[0].findings.filter(({ blame }) => blame === "bug");
}

describeWithPrograms([...REAL_ENGINE, path], "locks on etcd", () => {
  it("the reference locks do what is expected of them", async () => {
    const scenarios = ["calm", "session-expiry", "lost-reply", "leader-loss", "member-cut-off"];
    const { report } = await locklab([
      "run",
      ...scenarios,
      "--lock",
      "etcd",
      "--lock",
      "sequencer",
      ...ENGINE,
      "--json",
    ]);
    expect(report.results).toHaveLength(10);
    expectCallSites(report);
    expect(report.results.filter(({ asExpected }) => !asExpected)).toEqual([]);
    const expired = report.results.find(({ lock, scenario }) => lock === "etcd" && scenario === "session-expiry");
    expect(expired.findings).toMatchObject([{ check: "overlap", blame: "limit", cause: "pause" }]);
    expect(expired.findings[0].story.map(({ text }) => text)).toContain("A's lease expires");
  });

  // Side by side, since each mostly waits.
  it("a lock with one slip has the right bug, and a client of etcd's Lock service has none", async () => {
    const deleting = "lease.release();\nawait etcd.delete().key(key).options({ deadline: Infinity });";
    const lockService = ["--lock", jepsenEtcd.lockFile, "--env", "FENCING=on"];
    const [notFirst, noDeadline, anyOwner, served] = await Promise.all([
      bugsOfMutant("etcd", ["line[place - 1]", "line[place - 2]"], "calm"),
      bugsOfMutant("etcd", NO_DEADLINE, "holder-cut-off"),
      bugsOfMutant("sequencer", ["await lease.revoke().catch(() => {});", deleting], "release-race"),
      locklab(["run", "calm", ...lockService, ...ENGINE, "--json"]),
    ]);
    // Three more servers beside those would starve them.
    const deposed = await bugsOfMutant("etcd", NO_DEADLINE, writeLeaderCutOff(scratchFolder()));
    expect(notFirst).toContainEqual(expect.objectContaining({ check: "overlap", cause: "double-grant" }));
    expect(noDeadline).toMatchObject([
      { check: "overlap", cause: "silent-loss", summary: expect.stringContaining("ran out with no sign to A") },
    ]);
    expect(anyOwner.map(({ summary }) => summary)).toContain(
      "A removed B's lock with DEL stock, while B still held it.",
    );
    // The other two elected a leader, which ended C's lease while the partition lasted.
    expect(deposed.map(({ summary }) => summary)).toContainEqual(
      expect.stringMatching(/^The member that C talks to was cut off .* with no sign to C, and B entered/),
    );
    expect(served.report.results).toMatchObject([{ verdict: "held", findings: [] }]);
  });
});
