import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it } from "vitest";
import zookeeper from "../../../../lab/services/zookeeper/index.js";
import { expectCallSites } from "../../../support/call-sites.js";
import { expectOneLine, folderWithEditedLock, locklab, scratchFolder } from "../../../support/cli.js";
import { describeWithPrograms, REAL_ENGINE } from "../../../support/real-servers.js";
import { ENGINE, writeLeaderCutOff } from "../support.js";

const PROGRAMS = (await zookeeper.programs()).map(({ name, path }) => path ?? `/usr/share/java/${name}.jar`);

function writeScenario(folder, name, plan) {
  const source = `import * as lab from "locklab";
    const { after, afterFault, client, pause, serverDown, sessionLoss } = lab;
    export default lab.defineScenario({ name: "${name}", title: "${name}", plan: ({ ttl }) => (${plan}) });`;
  writeFileSync(join(folder, `${name}.ts`), source);
  return `./${name}.ts`;
}

const run = (locks, scenarios, cwd) =>
  locklab(["run", ...scenarios, ...locks.flatMap((lock) => ["--lock", lock]), ...ENGINE, "--workers", "3", "--json"], {
    cwd,
  });

const kindsOf = ({ findings }) => findings.map(({ check, blame, cause }) => `${check} ${blame} ${cause}`);

describeWithPrograms([...REAL_ENGINE, ...PROGRAMS], "ZooKeeper", () => {
  it("keeps its reference lock safe, and tells a session's lapse from its loss", async () => {
    const cwd = scratchFolder();
    // With its data lost, B would get A's token again.
    const outage = writeScenario(
      cwd,
      "outage",
      `{ clients: [client("A", { holdMs: ttl(0.2) }), client("B", { start: afterFault("server-down"), holdMs: 1 })],
         faults: [serverDown({ when: after("A", "read"), forMs: 1 })] }`,
    );
    const ended = writeScenario(
      cwd,
      "ended",
      `{ clients: [client("A", { holdMs: 1 }), client("B", { start: afterFault("session-loss"), holdMs: 1 })],
         faults: [pause({ client: "A", when: after("A", "worked"), forMs: ttl(0.8) }),
                  sessionLoss({ client: "A", when: afterFault("pause") })] }`,
    );
    const leaderCut = writeLeaderCutOff(cwd);
    const scenarios = [
      "session-expiry",
      "leader-loss",
      "member-cut-off",
      leaderCut,
      "calm",
      "lost-reply",
      outage,
      ended,
    ];
    const { exitCode, report } = await run(["zookeeper"], scenarios, cwd);
    expectCallSites(report);
    const cells = report.results.map((result) => [result.scenario, [result.verdict, ...kindsOf(result)]]);
    expect(Object.fromEntries(cells)).toEqual({
      calm: ["held"],
      "lost-reply": ["held"],
      "leader-loss": ["held"],
      "member-cut-off": ["held"],
      "leader-cut-off": ["held"],
      outage: ["held"],
      "session-expiry": ["violated", "overlap limit pause"],
      ended: ["violated", "overlap limit session-loss"],
    });
    expect(exitCode).toBe(0);

    const saved = readFileSync(resolve(cwd, "locklab-report/zookeeper.session-expiry.history.json"), "utf8");
    const { events } = JSON.parse(saved);
    const created = events.find(({ client, reply }) => client === "A" && /-0{10}$/.test(reply));
    expect(events.filter(({ type }) => type === "lapse")).toMatchObject([{ keys: [created.reply] }]);
  });

  it("catches each of three slips in that lock, and one that believes a follower, and tells what happened", async () => {
    const slips = {
      "no-deadline": ["0.9 * zk", "900 * zk"],
      "enters-second": ["place === 0 &&", "place <= 1 &&"],
      "breaks-in": ["const watch =", `zk.remove(queue + "/" + nodes[0], () => {}); const watch =`],
    };
    const locks = Object.entries(slips).map(([name, [text, replacement]]) => {
      const file = join(folderWithEditedLock("zookeeper", text, replacement), "lock.ts");
      writeFileSync(file, readFileSync(file, "utf8").replace('name: "zookeeper"', `name: "${name}"`));
      return file;
    });
    const { exitCode, report } = await run(locks, ["holder-cut-off"], scratchFolder());
    // By itself, since two labs that each start JVMs starve one another.
    const believer = await run(
      [resolve("test/lab/services/zookeeper/locks/believes-follower.ts")],
      ["member-cut-off"],
      scratchFolder(),
    );
    const found = report.results.flatMap((result) =>
      kindsOf(result).map((kind, index) => [`${result.lock}: ${kind}`, result.findings[index].summary]),
    );
    expect(Object.fromEntries(found)).toMatchObject({
      "no-deadline: overlap bug silent-loss": expect.stringMatching(/A's 2\.0 s lease ran out with no sign to A/),
      "enters-second: overlap bug double-grant": expect.stringMatching(/granted to A and B at once/),
      "breaks-in: foreign-release bug unchecked-release": expect.stringMatching(
        /^B removed A's lock with DELETE \/lock-stock\/\w+-0{10}, while A still held it/,
      ),
    });
    expect(exitCode).toBe(1);

    expect(believer.report.results.flatMap(kindsOf), believer.report.results[0].reason).toEqual([
      "overlap bug silent-loss",
    ]);
    expect(believer.report.results[0].findings[0].summary).toBe(
      "The member that A talks to was cut off from the other members for 4.0 s, A's 2.0 s lease ran out with no " +
        "sign to A, and B entered while A was still inside.",
    );
  });

  it("says what to do when LOCKLAB_ZOOKEEPER names no release", async () => {
    const env = { LOCKLAB_ZOOKEEPER: scratchFolder() };
    const outcome = await locklab(["run", "calm", "--lock", "zookeeper", "--engine", "real"], { env });
    expectOneLine(outcome, /needs zookeeper, which was not found\. LOCKLAB_ZOOKEEPER is/);
  });
});
