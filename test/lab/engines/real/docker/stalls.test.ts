import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { watchForStalls } from "../../../../../lab/engines/real/docker/stall-watch.js";
import { STALL_MS } from "../../../../../lab/system/lab-clock.js";

it("takes a late answer from the container for a stall", async () => {
  let pings = 0;
  const onStall = watchForStalls(() => (++pings === 1 ? sleep(2 * STALL_MS) : Promise.reject(new Error("closed"))));
  expect(await new Promise<number>((resolve) => onStall(resolve))).toBeGreaterThan(STALL_MS);
});
