import type { Fault } from "../../../model/faults.js";
import { type Declaration, majorityOf } from "../../../model/lock.js";
import { range } from "../../../model/numbers.js";
import type { ClientPlan } from "../../../model/plan.js";
import { type Profile, ttlOf } from "../../../model/profile.js";
import type { ScenarioPlan } from "../../../model/scenario.js";
import type { CommandTrigger, Phase, Trigger } from "../../../model/trigger.js";
import * as verbs from "../../../model/verbs.js";
import { designFaultsAt } from "./design-sweep.js";

const { afterCommand, beforeCommand } = verbs;

type ClientTrigger = Trigger & { client: string };

/** In TTLs: within the lease, past it while a rival is still inside, and past the rival too. */
const SIZES = [0.5, 1.5, 2.5];
/** Past these, a phase's commands are a loop that repeats itself. */
export const MAX_COMMANDS: Record<Phase, number> = { call: 6, enter: 3, exit: 6 };

/** Before and after each command of one phase of a client's first call. */
export function boundaries(name: string, since: Phase, commands: number, first = 1): CommandTrigger[] {
  return range(Math.min(commands, MAX_COMMANDS[since])).flatMap((index) => [
    beforeCommand(name, { since, nth: first + index }),
    afterCommand(name, { since, nth: first + index }),
  ]);
}

/** Where an acquire has too many commands to try each, those that only prepare for the grant are left out. */
const firstTried = ({ acquireCommands, grantingCommand }: Profile): number =>
  Math.max(1, Math.min(grantingCommand, acquireCommands - MAX_COMMANDS.call + 1));

/** Those of A's first call, by phase. `firstRenewal` is the start of `working`. */
export const boundariesOf = (profile: Profile) => ({
  acquiring: boundaries("A", "call", profile.acquireCommands, firstTried(profile)),
  working: boundaries("A", "enter", profile.workCommands),
  firstRenewal: boundaries("A", "enter", Math.min(profile.workCommands, 1)),
  releasing: boundaries("A", "exit", profile.releaseCommands),
});

/** A plan for each fault. */
export const eachAlone = (clients: ClientPlan[], faults: Fault[]): ScenarioPlan[] =>
  faults.map((fault) => ({ clients, faults: [fault] }));

/**
 * Crosses the moments of a call with every fault that can land on each. `thorough` tries every size and every part of
 * the servers; without it, the likeliest of each.
 */
export function crossed(
  profile: Profile,
  lock: Declaration,
  clients: ClientPlan[] | undefined,
  moments: ClientTrigger[],
  thorough: boolean,
): ScenarioPlan[] {
  if (!clients) return [];
  const everyday = moments.flatMap((when) => [
    ...everydayFaults(profile, when, undefined, thorough ? SIZES : [1.5]),
    ...(thorough ? partsOfServers(profile).flatMap((nodes) => linkFaults(profile, when, nodes, [1.5])) : []),
  ]);
  const survived = thorough ? moments.flatMap((when) => designFaultsAt(when, lock.survives, profile)) : [];
  return [...eachAlone(clients, everyday), ...survived.map((design) => ({ clients, ...design }))];
}

/** One server, and a bare majority. */
function partsOfServers({ nodes }: Profile): number[][] {
  return nodes === 1 ? [] : nodes === 2 ? [[0]] : [[0], range(majorityOf(nodes))];
}

function everydayFaults(profile: Profile, when: ClientTrigger, nodes: number[] | undefined, sizes: number[]): Fault[] {
  const ttl = ttlOf(profile);
  const { client } = when;
  const moment = when.on === "command" ? when.moment : "step";
  const onClient = [
    ...sizes.map((size) => verbs.pause({ client, when, forMs: ttl(size) })),
    verbs.kill({ client, when }),
  ];
  const onServers = [
    verbs.serverStall({ when, forMs: ttl(1.5) }),
    verbs.serverDown({ when, forMs: ttl(0.5) }),
    ...(profile.usesScripts ? [verbs.scriptFlush({ when })] : []),
    ...(profile.needsReplicas ? [verbs.replicationLag({ when, ms: ttl(1.5) })] : []),
  ];
  return [
    ...(moment === "before" ? onServers : onClient),
    ...(moment === "step" ? [verbs.workThrows({ client, when })] : []),
    ...linkFaults(profile, when, nodes, sizes),
  ];
}

export function linkFaults(
  profile: Profile,
  trigger: ClientTrigger,
  nodes: number[] | undefined,
  sizes: number[],
): Fault[] {
  const ttl = ttlOf(profile);
  // Aimed at some servers, it waits for the command on one of those.
  const when = trigger.on === "command" && nodes ? { ...trigger, node: nodes[0] } : trigger;
  const link = { client: trigger.client, when, ...(nodes && { nodes }) };
  const delays = (direction: "requests" | "replies"): Fault[] =>
    sizes.map((size) => verbs.delay({ ...link, direction, ms: ttl(size) }));
  const refusal = verbs.reset({ ...link, forMs: ttl(1.5) });
  if (when.on === "command") {
    return when.moment === "after"
      ? [...delays("replies"), verbs.reset(link)]
      : [...delays("requests"), verbs.reset(link), refusal, verbs.errorReply(link)];
  }
  const slow = verbs.delay({ ...link, direction: "replies", ms: ttl(0.5), forMs: ttl(4) });
  return [...sizes.map((size) => verbs.partition({ ...link, forMs: ttl(size) })), refusal, slow];
}
