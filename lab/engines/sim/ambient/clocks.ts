import os from "node:os";
import perfHooks from "node:perf_hooks";
import { makeWallClocksFollowNow } from "../../../sandbox/wall-clock.js";
import { type Actor, EPOCH_MS, running } from "../actor.js";
import { patch } from "./patch.js";

/** No process starts its work at 0 on its monotonic clock, and code may take 0 for "never". */
const UPTIME_AT_START_MS = 1000;

const uptimeMs = (actor: Actor): number => UPTIME_AT_START_MS + actor.world.scheduler.now;
const uptimeNs = (actor: Actor): number => Math.round(uptimeMs(actor) * 1e6);

export function patchClocks(): void {
  patch(Date, "now", (actor) => actor.wallClock);
  makeWallClocksFollowNow();

  patch(performance, "now", uptimeMs);
  const { timeOrigin } = performance;
  Object.defineProperty(performance, "timeOrigin", {
    get: () => (running.actor ? EPOCH_MS - UPTIME_AT_START_MS : timeOrigin),
  });
  patch(process.hrtime, "bigint", (actor) => BigInt(uptimeNs(actor)));
  patch(process, "hrtime", (actor, [seconds, nanoseconds]: [number, number] = [0, 0]) => {
    const elapsed = uptimeNs(actor) - seconds * 1e9 - nanoseconds;
    return [Math.floor(elapsed / 1e9), elapsed % 1e9];
  });
  for (const target of [process, os]) patch(target, "uptime", (actor) => uptimeMs(actor) / 1000);

  // Code takes no virtual time to run.
  for (const name of ["cpuUsage", "threadCpuUsage"]) {
    if (name in process) patch(process, name, () => ({ user: 0, system: 0 }));
  }
  type Usage = { idle: number } | undefined;
  const utilization = (actor: Actor, later: Usage, earlier: Usage): object => {
    const idle = later && earlier ? later.idle - earlier.idle : uptimeMs(actor) - (later?.idle ?? 0);
    return { idle, active: 0, utilization: 0 };
  };
  for (const target of [performance, perfHooks]) {
    if ("eventLoopUtilization" in target) patch(target, "eventLoopUtilization", utilization);
  }
}
