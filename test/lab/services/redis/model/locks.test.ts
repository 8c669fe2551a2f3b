import { expect, it } from "vitest";
import { folderWithEditedLock, locklab } from "../../../../support/cli.js";

/** The checks that a reference lock with one edit fails as bugs. */
async function bugsIn(scenario: string, name: string, text: string, replacement: string): Promise<string[]> {
  const cwd = folderWithEditedLock(name, text, replacement);
  const command =
    scenario === "search" ? ["test", "lock.ts", "--trials", "600"] : ["run", scenario, "--lock", "lock.ts"];
  const [result] = (await locklab([...command, "--json"], { cwd })).report.results;
  expect(result.verdict).not.toBe("inconclusive");
  const bugs = result.findings.filter(({ blame }: { blame: string }) => blame === "bug");
  return bugs.map(({ check }: { check: string }) => check);
}

const RELEASE = "redis.eval(RELEASE, 1, key, owner)";

it.each(['redis.call("DELEX", key, "IFEQ", owner)', 'redis.call("DELIFEQ", key, owner)'])(
  "finds no bug in a release by %s",
  async (release) => expect(await bugsIn("wrong-release", "set-nx-lua", RELEASE, release)).toEqual([]),
);

it.each(['redis.call("DELEX", key)', `redis.eval("return server.call('DEL', KEYS[1])", 1, key)`])(
  "finds that %s releases another's lock",
  async (release) => expect(await bugsIn("wrong-release", "set-nx-lua", RELEASE, release)).toContain("foreign-release"),
);

it("finds that WAIT on a second connection vouches for nothing", async () => {
  const together = `const asked = redis.pipeline().set(key, owner, "PX", ttlMs, "NX").wait(1, replicaTimeoutMs);
            const [set, replicas] = (await asked.exec()) ?? [];`;
  const apart = `const set = [null, await redis.set(key, owner, "PX", ttlMs, "NX")];
    const second = redis.duplicate();
    const [, replicas] = (await second.pipeline().get(key).wait(1, replicaTimeoutMs).quit().exec()) ?? [];`;
  expect(await bugsIn("search", "wait-replica", together, apart)).toContain("overlap");
});
