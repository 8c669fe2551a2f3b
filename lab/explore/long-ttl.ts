import { learnedAt } from "../model/learned.js";
import { duration } from "../model/words.js";
import type { Lab } from "./lab.js";
import { type Profile, profileLock, trialCost } from "./profile.js";
import type { Bench } from "./results.js";

const TIMES_LONGER = 10;
/** Past the usual timeouts of clients, and the idle times of pools. */
const LONG_ENOUGH_MS = 30_000;
const LONGEST_MS = 3_600_000;

/** A second, much longer TTL, as production has. A part of a search runs there. */
export interface LongTtl {
  profile: Profile;
  /** One calm hold, on real servers; all the calm plans, where a trial costs much more than usual; or faults too. */
  breadth: "one" | "calm" | "all";
}

/** The bench with a long TTL, unless the lock ignores the one that it is given. */
export async function withLongTtl(lab: Lab, bench: Bench): Promise<Bench> {
  const { runner, lock, profile: usual } = bench;
  if (usual.hopeless || usual.isTtlFixed || !usual.learned) return bench;
  if (runner.engine !== "sim") {
    const profile = { ...usual, ttlMs: LONG_ENOUGH_MS };
    return profile.ttlMs < 2 * usual.ttlMs ? bench : { ...bench, long: { profile, breadth: "one" } };
  }
  const ttlMs = Math.min(Math.max(TIMES_LONGER * usual.ttlMs, LONG_ENOUGH_MS), LONGEST_MS);
  if (ttlMs < 2 * usual.ttlMs) return bench;
  const { deployment, guard } = usual;
  const profile = await profileLock(lab, runner, lock, { ttlMs, deployment, guard });
  const leftOut = (why: string): Bench => ({ ...bench, profile: { ...usual, notes: [...usual.notes, why] } });
  if (profile.isLabsFailure) return { ...bench, profile: { ...usual, hopeless: profile.hopeless } };
  if (profile.hopeless) return leftOut(`No plan ran at a second TTL of ${duration(ttlMs)}. ${profile.hopeless}`);
  if (profile.isTtlFixed || !profile.learned) return bench;
  const breadth = trialCost(profile) > 2 * trialCost(usual) ? "calm" : "all";
  // It is held to renewing, even if at this TTL its holder gives up before the first renewal.
  const { renews, renewsEveryMs } = learnedAt([usual.learned], ttlMs) ?? usual.learned;
  const learned = profile.learned.renews ? profile.learned : { ...profile.learned, renews, renewsEveryMs };
  return { ...bench, lock: { ...lock, learned: [usual.learned, learned] }, long: { profile, breadth } };
}
