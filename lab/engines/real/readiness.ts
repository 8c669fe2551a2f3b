import type { ServiceName } from "../../model/service.js";
import { loadService } from "../../services/load.js";
import { canJumpClocks, findLibfaketime, findToxiproxy } from "../../system/programs.js";

/** What the real engine needs for a lock on one service, and whether this machine has it. It starts nothing. */
export async function realReadiness(name: ServiceName) {
  const service = await loadService(name);
  const [own, toxiproxy] = await Promise.all([service.programs(), findToxiproxy()]);
  const programs = [...own, toxiproxy, findLibfaketime()];
  const needed = canJumpClocks() ? programs : programs.slice(0, -1);
  const server = own.at(-1);
  const isReady = needed.every(({ path }) => path !== undefined) && !(server && service.refusal?.(server, "real"));
  return { programs, needed, isReady, advice: (server && service.advice?.(server)) ?? [] };
}
