import { PROMISE_WORDS } from "../../explain/promises.js";
import type { Promises } from "../../model/profile.js";
import type { ComparedResult } from "../../model/schemas/compared-report.js";

type KnownPromises = Omit<Promises, "renews"> & { renews: boolean | undefined };

/** A report from before `promises` was saved has only these words, which stay as they are when ours change. */
function promisesInWords(claims: string): KnownPromises {
  const tellsOfLoss = claims.includes("tells its holder");
  return {
    tellsOfLoss,
    // Of a lock that tells of a loss, they leave out whether it renews.
    renews: tellsOfLoss ? undefined : claims.includes("renews its lease"),
    token: claims.includes("gives a fencing token"),
    sequencer: claims.includes("gives a sequencer"),
    survives: claims.match(/(?<=survives? )[\w-]+/g) ?? [],
  };
}

const promisesIn = ({ promises, claims }: ComparedResult): KnownPromises => promises ?? promisesInWords(claims);

/** In words, what the first lock promises and the second is known not to. */
export function droppedPromises(first: ComparedResult, second: ComparedResult): string[] {
  const [made, kept] = [promisesIn(first), promisesIn(second)];
  const names = Object.keys(PROMISE_WORDS) as (keyof typeof PROMISE_WORDS)[];
  return [
    ...names.filter((name) => made[name] && kept[name] === false).map((name) => PROMISE_WORDS[name]),
    ...made.survives.filter((fault) => !kept.survives.includes(fault)).map((fault) => `survives ${fault}`),
  ];
}
