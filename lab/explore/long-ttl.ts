import { LONG_TTL_MS } from "../learn/experiment.js";
import { LONGEST_GIVEN_TTL_MS } from "../model/limits.js";
import { duration } from "../model/words.js";
import type { Lab } from "./lab.js";
import { type Profile, profileLock, trialCost } from "./profile.js";
import type { Bench } from "./results.js";

const TIMES_LONGER = 10;

/** A second, much longer TTL, as production has. A part of a search runs there. */
export interface LongTtl {
  profile: Profile;
  /** One calm hold, on real servers; a long one too, where a trial costs much more than usual; or every kind of plan. */
  breadth: "one" | "calm" | "all";
}

/** The bench with a long TTL, unless the lock ignores the one that it is given. */
export async function withLongTtl(lab: Lab, bench: Bench): Promise<Bench> {
  const { runner, lock, profile: usual } = bench;
  if (usual.hopeless || usual.isTtlFixed || !usual.learned) return bench;
  if (runner.engine !== "sim") {
    const profile = { ...usual, ttlMs: LONG_TTL_MS };
    return profile.ttlMs < 2 * usual.ttlMs ? bench : { ...bench, long: { profile, breadth: "one" } };
  }
  const ttlMs = Math.min(Math.max(TIMES_LONGER * usual.ttlMs, LONG_TTL_MS), LONGEST_GIVEN_TTL_MS);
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
  return { ...bench, lock: { ...lock, learned: [usual.learned, profile.learned] }, long: { profile, breadth } };
}
