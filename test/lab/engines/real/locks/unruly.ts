import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { defineLock } from "locklab";

const ACTS: Record<string, () => unknown> = {
  nothing() {},
  throws: () =>
    setImmediate(() => {
      throw new Error("boom");
    }),
  rejects: () => void Promise.reject(new Error("boom")),
  "handles-rejection"() {
    process.on("unhandledRejection", () => {});
    void Promise.reject(new Error("boom"));
  },
  exits: () => process.exit(3),
  dies: () => process.kill(process.pid, "SIGKILL"),
  spins() {
    for (;;);
  },
  blocks: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Number(process.env.BLOCK_MS)),
  dials: () => connect(Number(process.env.PORT), "127.0.0.1"),
  "leaks-timer": () => setInterval(() => process.env.ACT === "nothing" && process.exit(4), 1),
};

/** No lock: it does what ACT names, and passes the id of its process, or with CLOCK its time, as the token. */
export default defineLock({
  name: "unruly",
  connect() {
    return {
      async withLock(_key, work) {
        void ACTS[process.env.ACT ?? "nothing"]?.();
        await sleep(20);
        await work({ token: process.env.CLOCK ? Date.now() : process.pid });
      },
    };
  },
});
