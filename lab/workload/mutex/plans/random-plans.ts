import fc from "fast-check";
import { LASTING_ERRORS_OF } from "../../../model/deployment.js";
import { DESIGN_FAULTS, type FaultKind, isDesignFault } from "../../../model/fault-kinds.js";
import type { Fault } from "../../../model/faults.js";
import { DEFAULT_KEY, OTHER_KEY } from "../../../model/keys.js";
import type { Declaration } from "../../../model/lock.js";
import { range } from "../../../model/numbers.js";
import { clientName, type Plan, type Task } from "../../../model/plan.js";
import { type Profile, planBase, ttlOf } from "../../../model/profile.js";
import { hasFault } from "../../../model/service.js";
import { PHASES, STEPS, type Trigger } from "../../../model/trigger.js";

/** In TTLs. A value that stands twice is drawn twice as often. */
const HOLDS = [0.01, 0.01, 0.05, 0.05, 0.1, 0.2, 0.2, 0.5, 0.8, 0.8, 1.3, 2.5];
const SIZES = [0.1, 0.3, 0.5, 0.7, 0.95, 1.05, 1.2, 1.5, 1.5, 2, 2.5, 4];
const OFFSETS = [0, 0, 0, 0.02, 0.1, 0.3, 0.6, 1.1];

const CANCELLED_PHASES = ["call", "call", "exit"] as const;

/** These need three members. */
const BY_CONSENSUS: FaultKind[] = ["leader-loss", "member-partition"];

const EVERYDAY: FaultKind[] = [
  ...(["pause", "delay", "delay", "partition", "reset", "error-reply"] as const).flatMap((kind) => [kind, kind]),
  ...(["kill", "script-flush", "server-stall", "server-down", "server-error", "work-throws"] as const),
  ...BY_CONSENSUS,
];

/** The dice for one fault. Each kind reads those that it needs. */
const draw = (lock: Declaration, kinds: readonly FaultKind[]) =>
  fc.record({
    kind: fc.constantFrom(...kinds.filter((kind) => hasFault(lock.service, kind))),
    client: fc.nat(999),
    nodes:
      lock.nodes === 1
        ? fc.constant(undefined)
        : fc.option(fc.subarray(range(lock.nodes), { minLength: 1 }), { nil: undefined, freq: 3 }),
    size: fc.constantFrom(...SIZES),
    flip: fc.boolean(),
    lasts: fc.boolean(),
    variant: fc.nat(999),
    moment: fc.nat(999),
    round: fc.nat(999),
    nth: fc.nat(999),
    offset: fc.constantFrom(...OFFSETS),
  });

type Draw = ReturnType<typeof draw> extends fc.Arbitrary<infer Dice> ? Dice : never;

/** Random plans of several faults on varied clients. With `design`, one fault of each plan is a design fault. */
export function arbitraryPlan(profile: Profile, lock: Declaration, design: boolean): fc.Arbitrary<Plan> {
  const ttl = ttlOf(profile);
  const keyings: Partial<Task>[] = [
    {},
    ...(lock.reentrant ? [{}, { innerKey: DEFAULT_KEY }] : []),
    ...(lock.multi ? [{ key: OTHER_KEY }, { alsoKeys: [OTHER_KEY] }] : []),
  ];
  const task = fc
    .tuple(
      fc.constantFrom(...HOLDS),
      fc.constantFrom(1, 1, 2, 2, 3),
      fc.constantFrom(...OFFSETS),
      fc.constantFrom(...keyings),
    )
    .map(
      ([hold, rounds, offset, keying]): Task => ({
        ...(offset > 0 && { start: { on: "time", atMs: ttl(offset) } }),
        holdMs: ttl(hold),
        rounds: hold > 1 ? 1 : rounds,
        persistMs: ttl(2),
        ...keying,
      }),
    );
  const one = task.map((only) => [only]);
  const tasks = lock.concurrent ? fc.oneof({ arbitrary: one, weight: 5 }, fc.tuple(task, task)) : one;
  const clients = fc.array(tasks, { minLength: lock.permits + 1, maxLength: lock.permits + 2 });

  const lag: FaultKind[] =
    profile.needsReplicas || lock.survives.includes("failover") ? ["replication-lag", "replication-lag"] : [];
  const cancels: FaultKind[] = lock.cancels ? ["cancel", "cancel", "cancel", "cancel"] : [];
  const everyday = draw(lock, [...EVERYDAY, ...lag, ...cancels, ...lock.survives, ...lock.survives]);
  const draws = design
    ? fc.tuple(draw(lock, DESIGN_FAULTS), fc.array(everyday, { maxLength: 1 })).map(([first, rest]) => [first, ...rest])
    : fc.array(everyday, { minLength: 1, maxLength: lock.nodes === 1 ? 3 : 4 });

  return fc.tuple(fc.nat(), clients, draws, fc.boolean()).map(([seed, taskLists, dice, heed]): Plan => {
    const faults = dice.map((die) => {
      const index = die.client % taskLists.length;
      return faultOf(die, clientName(index), triggerOf(die, index, taskLists[index] ?? [], profile), profile);
    });
    const hasFailover = faults.some(({ kind }) => kind === "failover");
    const lagging: Fault[] =
      design && hasFailover ? [{ kind: "replication-lag", when: { on: "time", atMs: 0 }, ms: ttl(3) }] : [];
    return {
      ...planBase(profile, seed),
      ...((hasFailover || lag.length > 0 || faults.some(({ kind }) => BY_CONSENSUS.includes(kind))) && {
        replicas: true,
      }),
      ...(heed && { heed }),
      clients: taskLists.map((list, index) => ({ name: clientName(index), tasks: list })),
      faults: [...lagging, ...faults],
    };
  });
}

function triggerOf(die: Draw, index: number, tasks: readonly Task[], profile: Profile): Trigger {
  const client = clientName(index);
  const round = 1 + (die.round % tasks.reduce((sum, { rounds = 1 }) => sum + rounds, 0));
  // A cancel misses a call that is at work.
  const isCancel = die.kind === "cancel";
  const phase = isCancel ? CANCELLED_PHASES[die.moment % 5] : PHASES[die.moment % 5];
  const commands = {
    call: profile.acquireCommands,
    enter: Math.min(profile.workCommands, 3),
    exit: profile.releaseCommands,
  };
  if (phase && commands[phase] > 0 && !isDesignFault(die.kind)) {
    const moment = die.kind === "error-reply" || die.nth % 2 === 0 ? "before" : "after";
    return { on: "command", client, since: phase, round, nth: 1 + ((die.nth >> 1) % commands[phase]), moment };
  }
  if (isCancel && die.flip) return { on: "step", client, step: "exit", round };
  const step = isCancel ? "call" : (STEPS[die.nth % STEPS.length] ?? "read");
  return { on: "step", client, step, round, ...(die.offset > 0 && { plusMs: ttlOf(profile)(die.offset) }) };
}

function faultOf(die: Draw, client: string, when: Trigger, profile: Profile): Fault {
  const { kind, nodes, size, flip, lasts, variant } = die;
  const ttl = ttlOf(profile);
  const ms = ttl(size);
  const servers = { when, ...(nodes && { nodes }) };
  const links = { client, ...servers };
  switch (kind) {
    case "pause":
    case "member-partition":
      return { kind, client, when, forMs: ms };
    case "kill":
    case "client-vanish":
    case "work-throws":
    case "cancel":
    case "force-unlock":
    case "hung-holder":
    case "session-loss":
      return { kind, client, when };
    case "delay":
      return {
        kind,
        ...links,
        direction: flip ? "requests" : "replies",
        ms,
        ...(lasts && size < 1 && { forMs: ttl(3) }),
      };
    case "partition":
      return { kind, ...links, forMs: ms };
    case "reset":
      return { kind, ...links, ...(flip && { abrupt: true }), ...(lasts && { forMs: ms }) };
    case "error-reply":
      return { kind, ...links };
    case "script-flush":
    case "failover":
    case "restart-empty":
    case "eviction":
    case "leader-loss":
      return { kind, ...servers };
    case "server-stall":
      return { kind, ...servers, forMs: ms };
    case "server-down":
      return { kind, ...servers, forMs: ms, ...(flip && { vanishes: true }) };
    case "server-error": {
      const errors = LASTING_ERRORS_OF[profile.deployment];
      return { kind, ...servers, error: errors[variant % errors.length] ?? "OOM", forMs: ms };
    }
    case "replication-lag":
      return { kind, ...servers, ms, forMs: ttl(4) };
    case "server-clock-jump":
      return { kind, ...servers, byMs: flip ? ms : -ms };
    case "client-clock-jump":
      return { kind, client, when, byMs: flip ? ms : -ms };
    case "late-write":
      return { kind, client, when, ms };
  }
}
