import { LONGEST_GIVEN_TTL_MS } from "../model/limits.js";
import { type Profile, trialCost } from "../model/profile.js";
import { duration } from "../model/words.js";
import type { Lab } from "../runner/lab.js";
import { LONG_TTL_MS } from "./experiment.js";
import type { LockUnderTest } from "./lock-under-test.js";
import { profileLock } from "./profile.js";

const TIMES_LONGER = 10;

/** The lock with a long TTL too, unless it ignores the one that it is given. */
export async function withLongTtl(lab: Lab, tested: LockUnderTest): Promise<LockUnderTest> {
  const { runner, lock, profile: usual } = tested;
  if (usual.hopeless || usual.isTtlFixed || !usual.learned) return tested;
  if (runner.engine !== "sim") {
    const profile = { ...usual, ttlMs: LONG_TTL_MS };
    return profile.ttlMs < 2 * usual.ttlMs ? tested : { ...tested, long: { profile, breadth: "one" } };
  }
  const ttlMs = Math.min(Math.max(TIMES_LONGER * usual.ttlMs, LONG_TTL_MS), LONGEST_GIVEN_TTL_MS);
  if (ttlMs < 2 * usual.ttlMs) return tested;
  const { deployment, guard, workload } = usual;
  const profile = await profileLock(lab, runner, lock, { ttlMs, deployment, guard, workload }, true);
  const amended = (change: Partial<Profile>): LockUnderTest => ({ ...tested, profile: { ...usual, ...change } });
  const noted = (note: string): LockUnderTest => amended({ notes: [...usual.notes, note] });
  const at = `At a TTL of ${duration(ttlMs)}`;
  if (profile.problem === "harness") return amended({ hopeless: profile.hopeless });
  if (profile.problem) return noted(`${at} no plan ran. ${profile.hopeless}`);
  if (profile.hopeless) return amended({ broken: usual.broken ?? `${at} it does not work. ${profile.hopeless}` });
  if (!profile.learned) return tested;
  // A cap on renewals is sound, and the lab's holds at this TTL would only be too long for it.
  if (profile.capMs)
    return noted(`${at} it stops renewing after about ${duration(profile.capMs)} of work, so no plan ran there.`);
  const breadth = trialCost(profile) > 2 * trialCost(usual) ? "calm" : "all";
  return { ...tested, lock: { ...lock, learned: [usual.learned, profile.learned] }, long: { profile, breadth } };
}
