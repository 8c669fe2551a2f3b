import type { LongTtl, Profile, Setup } from "../model/profile.js";
import type { Lab } from "../runner/lab.js";
import type { LoadedLock } from "../runner/loaded-lock.js";
import type { Runner } from "../runner/runner.js";
import { profileLock } from "./profile.js";

/** One lock on one engine. */
export interface LockUnderTest {
  runner: Runner;
  lock: LoadedLock;
  profile: Profile;
  long?: LongTtl | undefined;
}

/** Learns a lock, and makes it ready to run on one engine. */
export async function prepareLock(lab: Lab, runner: Runner, lock: LoadedLock, setup: Setup): Promise<LockUnderTest> {
  const profile = await profileLock(lab, runner, lock, setup);
  return { runner, lock: { ...lock, learned: profile.learned && [profile.learned] }, profile };
}
