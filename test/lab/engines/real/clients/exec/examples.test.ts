import { resolve } from "node:path";
import { expect, it } from "vitest";
import { locklab } from "../../../../../support/cli.js";
import { describeWithPrograms, REAL_ENGINE } from "../../../../../support/real-servers.js";

// scripts/install-exec-examples.sh makes these.
const PYTHON = resolve("examples/exec/redis-py/.venv/bin/python");
const BINARY = resolve("examples/exec/redislock/lock");
const JVM_ARGS = resolve("examples/exec/redisson/target/lock.args");

const COMMANDS = {
  "redis-py": `'${PYTHON}' '${resolve("examples/exec/redis-py/lock.py")}'`,
  "redis-py-asyncio": `'${PYTHON}' '${resolve("examples/exec/redis-py/lock_asyncio.py")}'`,
  redislock: `'${BINARY}'`,
  redisson: `java '@${JVM_ARGS}'`,
};

describeWithPrograms([...REAL_ENGINE, PYTHON, BINARY, "java", JVM_ARGS], "the examples of --exec", () => {
  it("hold when all is calm, and are broken by a pause and by a failover", async () => {
    const execs = Object.values(COMMANDS).flatMap((command) => ["--exec", command]);
    const { report } = await locklab(["run", "calm", "gc-pause", "failover", ...execs, "--json"]);
    const limits = (cause) => ["overlap", "lost-update"].map((check) => ({ check, blame: "limit", cause }));
    for (const name of Object.keys(COMMANDS))
      expect(report.results.filter(({ lock }) => lock === name)).toMatchObject([
        { lock: name, scenario: "calm", findings: [], grants: 8 },
        { lock: name, scenario: "gc-pause", findings: limits("pause") },
        { lock: name, scenario: "failover", findings: limits("failover") },
      ]);
  });
});
