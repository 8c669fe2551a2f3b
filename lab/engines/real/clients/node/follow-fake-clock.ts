import { readFileSync } from "node:fs";
import { makeWallClocksFollowNow } from "../../../../sandbox/wall-clock.js";

/** Does for the wall clock what libfaketime would, if the lab gave this process a clock of its own. */
export function followFakeClock(file: string | undefined): void {
  if (!file) return;
  const { now } = Date;
  Date.now = () => now() + Math.round(Number(readFileSync(file, "utf8")) * 1000);
  makeWallClocksFollowNow();
}
