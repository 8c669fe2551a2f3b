import type { LockUnderTest } from "../learn/lock-under-test.js";
import { planBase } from "../model/profile.js";
import type { LineRange } from "../model/source.js";
import { after, client } from "../model/verbs.js";
import { CODE_MAPS } from "../source/code-map.js";
import { unreachedIn } from "../source/unreached.js";

/** The lines that no trial so far has run, in the files through which a holder and a waiter send their commands. */
export async function unreachedLines({ runner, lock, profile }: LockUnderTest): Promise<LineRange[] | undefined> {
  const map = "bundle" in lock.program ? CODE_MAPS.get(lock.program.bundle) : undefined;
  if (!map?.probed) return undefined;
  // A real trial takes seconds, and the findings' traces have most files.
  if (runner.engine === "sim" || map.senders.size === 0) {
    const clients = [
      client("A", { holdMs: profile.ttlMs * 0.8 }),
      client("B", { holdMs: 1, start: after("A", "enter") }),
    ];
    await runner.trace(lock, { ...planBase(profile, 1), clients, faults: [] });
  }
  return unreachedIn(map);
}
