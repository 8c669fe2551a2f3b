import type { LockUnderTest } from "../learn/lock-under-test.js";
import { planBase } from "../model/profile.js";
import type { LineRange } from "../model/source.js";
import { after, client } from "../model/verbs.js";
import { CODE_MAPS, type CodeMap } from "../source/code-map.js";
import { helpersIn } from "../source/traced-history.js";
import { unreachedIn } from "../source/unreached.js";

const mapOf = ({ lock }: LockUnderTest): CodeMap | undefined =>
  "bundle" in lock.program ? CODE_MAPS.get(lock.program.bundle) : undefined;

/** Traces a holder and a waiter, to see through which files and which helpers the lock sends its commands. */
export async function surveyCode(tested: LockUnderTest): Promise<void> {
  const [map, { runner, lock, profile }] = [mapOf(tested), tested];
  if (!map) return;
  const clients = [
    client("A", { holdMs: profile.ttlMs * 0.8 }),
    client("B", { holdMs: 1, start: after("A", "enter") }),
  ];
  const history = await runner.trace(lock, { ...planBase(profile, 1), clients, faults: [] });
  map.helpers = helpersIn(history) ?? map.helpers;
}

/** The lines that no trial so far has run, in the files that traces have seen send commands. */
export function unreachedLines(tested: LockUnderTest): LineRange[] | undefined {
  const map = mapOf(tested);
  return map?.probed && unreachedIn(map);
}
