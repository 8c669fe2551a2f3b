import { resolve } from "node:path";
import { expect, it } from "vitest";
import { locklab } from "../../../../../support/cli.js";
import { describeWithPrograms, REAL_ENGINE } from "../../../../../support/real-servers.js";

const PYTHON = resolve("examples/exec/redis-py/.venv/bin/python");
const JAR = resolve("examples/exec/redisson/target/lock.jar");

// scripts/install-exec-examples.sh makes both.
for (const [name, needs, command] of [
  ["redis-py", [PYTHON], `'${PYTHON}' '${resolve("examples/exec/redis-py/lock.py")}'`],
  ["redisson", ["java", JAR], `java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -jar '${JAR}'`],
]) {
  describeWithPrograms([...REAL_ENGINE, ...needs], name, () => {
    it("holds when all is calm, and is broken by a pause and by a failover", async () => {
      const { report } = await locklab(["run", "calm", "gc-pause", "failover", "--exec", command, "--json"]);
      const limits = (cause) => ["overlap", "lost-update"].map((check) => ({ check, blame: "limit", cause }));
      expect(report.results).toMatchObject([
        { lock: name, scenario: "calm", findings: [], grants: 8 },
        { lock: name, scenario: "gc-pause", findings: limits("pause") },
        { lock: name, scenario: "failover", findings: limits("failover") },
      ]);
    });
  });
}
