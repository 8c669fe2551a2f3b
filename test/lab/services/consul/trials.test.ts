import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findConsul } from "../../../../lab/services/consul/server.js";
import { expectCallSites } from "../../../support/call-sites.js";
import { folderWithEditedLock, locklab } from "../../../support/cli.js";
import { describeWithPrograms, REAL_ENGINE } from "../../../support/real-servers.js";
import { ENGINE } from "../support.js";

const RESTART = `
import { after, afterFault, client, defineScenario, kill, serverDown } from "locklab";
export default defineScenario({
  name: "restart",
  title: "The server is killed while A holds, and A dies too",
  plan: ({ ttl }) => ({
    waitMs: ttl(5),
    clients: [client("A", { holdMs: ttl(0.5) }), client("B", { start: afterFault("server-down"), holdMs: 1 })],
    faults: [
      kill({ client: "A", when: after("A", "read") }),
      serverDown({ when: afterFault("kill"), forMs: ttl(0.1) }),
    ],
  }),
});`;

const NO_DEADLINE = ["setTimeout(() => lost.abort(),", "setTimeout(() => {},"] as const;

/** The summary of each bug, by its check and cause. */
async function bugsOfEdited(text, replacement, scenario) {
  const cwd = folderWithEditedLock("consul", text, replacement);
  const { report } = await locklab(["run", scenario, "--lock", "lock.ts", ...ENGINE, "--json"], { cwd });
  const bugs = report.results[0].findings.filter(({ blame }) => blame === "bug");
  return Object.fromEntries(bugs.map(({ check, cause, summary }) => [`${check} ${cause}`, summary]));
}

/** A lock that has no deadline, and names no lock-delay. */
function runWithDefaultDelay() {
  const cwd = folderWithEditedLock("consul", ...NO_DEADLINE);
  const file = join(cwd, "lock.ts");
  writeFileSync(file, readFileSync(file, "utf8").replace(/lockdelay: `.*`,/, ""));
  return locklab(["run", "holder-cut-off", "--lock", "lock.ts", ...ENGINE], { cwd });
}

describeWithPrograms([...REAL_ENGINE, (await findConsul()).path ?? "consul"], "Consul", () => {
  test("the reference lock gives its expected outcomes, and keeps a dead holder's key through a restart", async () => {
    const cwd = folderWithEditedLock("consul", "calm: held,", "calm: held, restart: { grants: 2 },");
    writeFileSync(join(cwd, "restart.ts"), RESTART);
    const scenarios = ["calm", "session-expiry", "lost-reply", "force-unlock", "restart.ts"];
    const { report } = await locklab(["run", ...scenarios, "--lock", "lock.ts", ...ENGINE, "--json"], { cwd });
    expect(report.results.filter(({ asExpected }) => asExpected !== true)).toEqual([]);
    const resultOf = (name) => report.results.find(({ scenario }) => scenario === name);
    expectCallSites(report);
    expect(resultOf("session-expiry").findings[0].summary).toBe(
      "A was paused for 8.0 s, its 2.0 s lease ran out, and B entered while A was still inside.",
    );
    expect(resultOf("calm").notes.join()).not.toMatch(/lab changed/);
    // B had to wait out A's session, so the server had not forgotten it.
    expect(resultOf("restart").cost.recoveryMs).toBeGreaterThan(resultOf("restart").ttlMs);
  });

  test("one slip in it is a bug with the right cause, unless the lab's own lock-delay may be to blame", async () => {
    const [unchecked, undated, unasked, shortened] = await Promise.all([
      bugsOfEdited('kv.set({ key, value: "", release: session.id })', "kv.del(key)", "opposite-order"),
      bugsOfEdited(...NO_DEADLINE, "holder-cut-off"),
      // A refusal is undefined.
      bugsOfEdited("if (!sequencer)", "if (sequencer === false)", "calm"),
      runWithDefaultDelay(),
    ]);
    expect(unchecked["foreign-release unchecked-release"]).toMatch(
      /^[AB] removed [AB]'s lock with DELETE (stock|till),/,
    );
    expect(undated["overlap silent-loss"]).toMatch(/A's 2.0 s lease ran out with no sign to A, and B entered/);
    expect(unasked["overlap no-grant"]).toMatch(/^No server had granted [A-D] a lease/);

    // The slip of `undated`, which 15 s of lock-delay would have covered.
    const saved = JSON.parse(readFileSync(join(shortened.cwd, "locklab-report/report.json"), "utf8"));
    expect(saved.results).toMatchObject([{ verdict: "inconclusive", findings: [] }]);
    expect(saved.results[0].reason).toMatch(/no sign to A.* which the lab shortened, .* Name a lock-delay/);
    for (const words of [saved.results[0].notes.join(), shortened.stdout.replaceAll("\n", " ")])
      expect(words).toContain("The lab changed its requests for sessions.");
    expect(shortened.exitCode).toBe(3);
  });
});
