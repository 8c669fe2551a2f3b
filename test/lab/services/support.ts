import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";

export const ENGINE = ["--engine", process.env.TESTED_ENGINE ?? "real"];

export const eventually = (check) => vi.waitFor(check, { timeout: 15_000, interval: 5 });

/** A scenario in which the holder talks to the leader, whose side loses. B must get in before the partition ends. */
export function writeLeaderCutOff(folder) {
  const source = `import { after, afterFault, client, defineScenario, memberPartition } from "locklab";
    export default defineScenario({
      name: "leader-cut-off",
      title: "The holder's server leads, and is cut off",
      plan: ({ ttl }) => ({
        replicas: true,
        clients: [client("C", { holdMs: ttl(3) }), client("B", { start: afterFault("member-partition"), holdMs: 1 })],
        faults: [memberPartition({ client: "C", when: after("C", "read"), forMs: ttl(3) })],
      }),
    });`;
  writeFileSync(join(folder, "leader-cut-off.ts"), source);
  return join(folder, "leader-cut-off.ts");
}

/** Gives the port on which it listens until the test ends. */
export async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}
