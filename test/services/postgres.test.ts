import { expect, it } from "vitest";
import postgres from "../../lab/engines/real/services/postgres/index.js";
import { expectOneLine, folderWithEditedLock, locklab } from "../support/cli.js";
import { describeWithPrograms, REAL_ENGINE } from "../support/real-servers.js";
import { ENGINE } from "./support.js";

const programs = (await postgres.programs()).map(({ name, path }) => path ?? name);

async function bugsOf(scenario, name, text, slip) {
  const cwd = folderWithEditedLock(name, text, slip);
  const { report } = await locklab(["run", scenario, "--lock", "./lock.ts", "--ttl", "1s", ...ENGINE, "--json"], {
    cwd,
  });
  return report.results[0].findings.filter(({ blame }) => blame === "bug").map(({ summary }) => summary);
}

describeWithPrograms([...REAL_ENGINE, ...programs], "locks on PostgreSQL", () => {
  it("the reference locks do as expected", async () => {
    const scenarios = ["session-expiry", "lost-reply", "calm"];
    const { stdout, exitCode } = await locklab(["run", ...scenarios, "--service", "postgres", ...ENGINE]);
    expect(exitCode, stdout).toBe(0);
    expect(stdout).toMatch(/^session-expiry +ol +o$/m);
    expect(stdout).toContain("A lost its session, A's lock was lost, and B entered");
  });

  it("a lock that does not declare its service is told so", async () => {
    const cwd = folderWithEditedLock("postgres-advisory", 'service: "postgres",', "");
    expect((await locklab(["test", "lock.ts", "--json"], { cwd })).report.results[0].reason).toContain(
      'service: "postgres"',
    );
    expectOneLine(await locklab(["test", "lock.ts", ...ENGINE], { cwd }), /Does it declare the right service/);
  });

  it("catches one slip in each, and tells what it did", async () => {
    const [anyVersion, noDeadline, noAwait] = await Promise.all([
      bugsOf("release-race", "postgres-row", "version = $2", "$2 > 0"),
      bugsOf("slow-work", "postgres-row", "() => lost.abort()", "() => {}"),
      bugsOf("slow-work", "postgres-advisory", "return await work", "return work"),
    ]);
    expect(anyVersion).toEqual(["A removed B's lock with UPDATE locks, while B still held it."]);
    expect(noDeadline).toEqual([
      expect.stringMatching(/^A's [\d.]+ m?s lease ran out with no sign to A, and B entered/),
    ]);
    expect(noAwait).toContainEqual(
      expect.stringMatching(/^A itself removed its lock with SELECT pg_advisory_unlock, and B entered/),
    );
  });
});
