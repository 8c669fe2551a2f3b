import type { KeyState } from "../model/keys.js";
import type { Learned } from "../model/learned.js";
import { matchAmong, type Pattern, patternWords } from "../model/patterns.js";
import type { Trial } from "../trial/trial.js";
import type { Exclusion } from "./exclusion.js";
import { filterAsync, type LockOnEngine } from "./experiment.js";
import { sharedFields, withFields } from "./fields.js";
import { holderWritesOf } from "./holder-writes.js";
import { patternsOf, unmatched, widest, without } from "./names.js";

type Keys = Pick<Learned, "keys" | "parts" | "beside" | "eachSuffices">;

const statesIn = ({ commands }: Trial): KeyState[] => commands.flatMap(({ changes }) => changes);

/** Finds which of a holder's writes keep others out, by taking them away. */
export async function findParts(target: LockOnEngine, turns: Trial, exclusion: Exclusion): Promise<Keys> {
  const { control, admits } = exclusion;
  const holders = [turns, control].flatMap((trial) => trial.stays.map((stay) => holderWritesOf(stay, trial)));
  const named = patternsOf(
    holders.map(({ own, there }) => ({ own: own.map(({ key }) => key), there: there.map(({ key }) => key) })),
  );
  const later = holders.filter((_, index) => index !== 0 && index !== turns.stays.length).flatMap(({ own }) => own);
  const isFirstOnly = (key: Pattern): boolean =>
    turns.stays.length > 1 && !later.some((one) => matchAmong(one.key, [key], without(named, [key])));
  // The first holder's name has an id like the others', if it only stayed there after its release.
  const candidates = named.filter((key) => !isFirstOnly(key) || widest(named).includes(key));
  // What else only it writes is setting up. Taking that away may well let a client in, by setting up again.
  const suspects = candidates.filter((key) => !isFirstOnly(key));
  const opensWithout = (keys: Pattern[]): Promise<boolean> => admits({ keys, others: without(candidates, keys) });
  let found = await filterAsync(suspects, (key) => opensWithout([key]));
  const eachSuffices = found.length === 0 && suspects.length > 1 && (await opensWithout(suspects));
  if (eachSuffices) found = await filterAsync(suspects, async (key) => !(await opensWithout(without(suspects, [key]))));

  const written = [turns, control].flatMap(statesIn);
  const writtenKeys = written.map(({ key }) => key);
  const beside = [...without(candidates, found), ...unmatched(writtenKeys, candidates)];
  const keys = widest(found);
  const parts = await Promise.all(
    keys.map((key) => {
      const isOf = (name: string): boolean =>
        matchAmong(name, [key], [...without(keys, [key]), ...beside]) !== undefined;
      const ofKey = holders.map(({ own, there, released }) => ({
        own: own.filter((one) => isOf(one.key)),
        released: released.filter((one) => isOf(one.key)),
        there: there.filter((state) => isOf(state.key)),
      }));
      const opensWithoutField = (name: Pattern, others: Pattern[]): Promise<boolean> =>
        admits({ keys: [key], others: beside, field: { name, others } });
      const states = written.filter((state) => isOf(state.key) && state.type !== "none");
      const canTakeFields = target.lock.service === "redis" && !eachSuffices && states[0]?.type === "hash";
      const shared = sharedFields(control, isOf);
      return withFields(key, target.lock.permits, ofKey, states, shared, canTakeFields ? opensWithoutField : undefined);
    }),
  );
  return { keys: keys.map(patternWords), parts: parts.flat(), beside, eachSuffices };
}
