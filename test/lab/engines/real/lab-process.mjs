// A lab that stops a client and a standalone server under libfaketime, and stays so until it is told or made to end.

import { startRealEngine } from "../../../../dist/lab/engines/real/real-engine.js";
import { buildBundle } from "../../../../dist/lab/loading/build-bundle.js";

const [deployment, engineName] = process.argv.slice(2);
const when = { on: "time", atMs: 0 };
const faults = [
  { kind: "client-clock-jump", client: "A", byMs: 1, when },
  { kind: "server-clock-jump", byMs: 1, when },
  { kind: "pause", client: "A", forMs: 600_000, when },
  ...(deployment === "standalone" ? [{ kind: "server-stall", forMs: 600_000, when }] : []),
];
const plan = {
  seed: 1,
  ttlMs: 1000,
  waitMs: 0,
  deployment,
  replicas: true,
  clients: [{ name: "A", tasks: [{ holdMs: 0 }] }],
  faults,
};
const program = { bundle: await buildBundle("locks/set-nx-lua.ts"), service: "redis", nodes: 1, env: {} };
const engine = await startRealEngine(engineName);
process.stdin.once("data", (order) => {
  if (String(order) === "throw") throw new Error("a failure of the lab's");
  void engine.close();
});
console.log(JSON.stringify((await engine.run(program, plan)).problem));
await engine.close();
process.stdin.destroy();
