import { DEFAULT_KEY, OTHER_KEY } from "../../../model/keys.js";
import type { Declaration } from "../../../model/lock.js";
import { range } from "../../../model/numbers.js";
import { type ClientPlan, clientName, type Task } from "../../../model/plan.js";
import { LONG_HOLD_TTLS, type Profile, ttlOf } from "../../../model/profile.js";
import type { ScenarioPlan } from "../../../model/scenario.js";
import type { Trigger } from "../../../model/trigger.js";
import { after, cancel, client } from "../../../model/verbs.js";
import { boundaries, boundariesOf, eachAlone } from "./fault-grid.js";
import { rivals } from "./rivals.js";

/** Enough for a try, a subscription and a second try. */
const WAITER_COMMANDS = 3;

const cancelling = (name: string, clients: ClientPlan[], moments: Trigger[]): ScenarioPlan[] =>
  eachAlone(
    clients,
    moments.map((when) => cancel({ client: name, when })),
  );

/** A call is cancelled at each of its commands and between them. Others then want the lock, and so does its own client. */
export function cancelPlans(profile: Profile, lock: Declaration): ScenarioPlan[] {
  if (!lock.cancels) return [];
  return [...ofHolder(profile), ...ofWaiter(profile), ...besideHolder(profile, lock), ...ofSeveralKeys(profile, lock)];
}

function ofHolder(profile: Profile): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const { acquiring, releasing } = boundariesOf(profile);
  const moments = [...acquiring, after("A", "exit"), ...releasing, after("A", "call")];
  const first = { holdMs: ttl(0.2) };
  const next = { start: after("A", "return"), holdMs: ttl(LONG_HOLD_TTLS), persistMs: ttl(3) };
  const afterRival = { start: after("B", "exit", { plusMs: ttl(0.3) }), holdMs: ttl(0.05) };
  return [
    [client("A", first)],
    [{ name: "A", tasks: [first, next] }, ...rivals(profile, after("A", "call", { round: 2, plusMs: ttl(1.2) }))],
    [{ name: "A", tasks: [first, afterRival] }, client("B", { ...next, holdMs: ttl(0.2) })],
  ].flatMap((clients) => cancelling("A", clients, moments));
}

/** A waits while others have every permit. One more comes when the lock has been free for a while. */
function ofWaiter(profile: Profile, held: Partial<Task> = {}, wanted: Partial<Task> = {}): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const holders = range(profile.permits).map((index) => client(clientName(index + 1), { holdMs: ttl(0.8), ...held }));
  const waiter = { start: after("B", "read", { plusMs: ttl(0.02) }), holdMs: ttl(0.2), ...wanted };
  const late = { start: after("B", "return", { plusMs: ttl(0.3) }), holdMs: ttl(0.05), persistMs: ttl(3) };
  const last = client(clientName(profile.permits + 1), late);
  const again = { ...late, start: after(last.name, "exit", { plusMs: ttl(0.3) }) };
  const asleep = after("A", "call", { plusMs: ttl(0.13) });
  return [
    ...cancelling("A", [client("A", waiter), ...holders, last], [asleep, ...boundaries("A", "call", WAITER_COMMANDS)]),
    ...cancelling("A", [{ name: "A", tasks: [waiter, again] }, ...holders, last], [asleep]),
  ];
}

/** Undoing a cancelled call must not harm a hold of the same client: another task's, or the one that it was made in. */
function besideHolder(profile: Profile, lock: Declaration): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const holdMs = ttl(profile.workCommands > 0 ? LONG_HOLD_TTLS : 0.8);
  const others = rivals(profile, after("A", "read", { plusMs: 0.5 * holdMs }));
  const sibling = { start: after("A", "read", { plusMs: ttl(0.02) }), holdMs: ttl(0.2) };
  const ofSibling = [
    ...boundaries("A", "call", 1).map((when) => ({ ...when, round: 2 })),
    after("A", "call", { round: 2, plusMs: ttl(0.13) }),
  ];
  // Brief enough for the inner call to come before the first renewal.
  const nesting = [
    client("A", { holdMs: ttl(0.8), innerKey: DEFAULT_KEY }),
    ...rivals(profile, after("A", "read", { plusMs: ttl(0.5) })),
  ];
  return [
    ...(lock.concurrent ? cancelling("A", [{ name: "A", tasks: [{ holdMs }, sibling] }, ...others], ofSibling) : []),
    ...(lock.reentrant ? cancelling("A", nesting, boundaries("A", "enter", 2)) : []),
  ];
}

/** With one key taken and the other not yet. */
function ofSeveralKeys(profile: Profile, lock: Declaration): ScenarioPlan[] {
  if (!lock.multi) return [];
  const both = { alsoKeys: [OTHER_KEY] };
  const moments = [
    ...boundaries("A", "call", 2 * profile.acquireCommands),
    ...boundaries("A", "exit", 2 * profile.releaseCommands),
  ];
  return [
    ...cancelling("A", [client("A", { holdMs: ttlOf(profile)(0.2), ...both })], moments),
    ...ofWaiter(profile, { key: OTHER_KEY }, both),
  ];
}
