import { learnedAt } from "../model/learned.js";
import { LONGEST_GIVEN_TTL_MS } from "../model/limits.js";
import { duration } from "../model/words.js";
import type { Lab } from "./lab.js";
import { type Profile, profileLock, trialCost } from "./profile.js";
import type { Bench } from "./results.js";

const TIMES_LONGER = 10;
/** Past the usual timeouts of clients, and the idle times of pools. */
const LONG_ENOUGH_MS = 30_000;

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
  const ttlMs = Math.min(Math.max(TIMES_LONGER * usual.ttlMs, LONG_ENOUGH_MS), LONGEST_GIVEN_TTL_MS);
  if (ttlMs < 2 * usual.ttlMs) return bench;
  const { deployment, guard } = usual;
  const profile = await profileLock(lab, runner, lock, { ttlMs, deployment, guard }, true);
  const amended = (change: Partial<Profile>): Bench => ({ ...bench, profile: { ...usual, ...change } });
  const noted = (note: string): Bench => amended({ notes: [...usual.notes, note] });
  const at = `At a TTL of ${duration(ttlMs)}`;
  if (profile.problem === "harness") return amended({ hopeless: profile.hopeless });
  if (profile.problem) return noted(`${at} no plan ran. ${profile.hopeless}`);
  if (profile.hopeless) return amended({ broken: usual.broken ?? `${at} it does not work. ${profile.hopeless}` });
  if (!profile.learned) return bench;
  // A cap on renewals is sound, and the lab's holds at this TTL would only be too long for it.
  if (profile.capMs)
    return noted(`${at} it stops renewing after about ${duration(profile.capMs)} of work, so no plan ran there.`);
  const breadth = trialCost(profile) > 2 * trialCost(usual) ? "calm" : "all";
  // It is held to renewing, even if at this TTL its holder gives up before the first renewal.
  const { renews, renewsEveryMs } = learnedAt([usual.learned], ttlMs) ?? usual.learned;
  const learned = profile.learned.renews ? profile.learned : { ...profile.learned, renews, renewsEveryMs };
  return { ...bench, lock: { ...lock, learned: [usual.learned, learned] }, long: { profile, breadth } };
}
