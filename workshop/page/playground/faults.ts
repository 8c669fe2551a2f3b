import type { FaultKind, Nodes } from "../../../lab/model/fault-kinds.js";
import type { FaultOf } from "../../../lab/model/faults.js";
import { range } from "../../../lab/model/numbers.js";
import type { Phase, Step, Trigger } from "../../../lab/model/trigger.js";
import { after, afterCommand, at, beforeCommand, grantedTo } from "../../../lab/model/verbs.js";
import { duration, listed } from "../../../lab/model/words.js";

/** The playground runs in the simulator, which has only Redis. */
export type RedisFaultKind = Exclude<FaultKind, "session-loss" | "leader-loss" | "member-partition">;

/** Each kind of fault as it is first added: aimed at one client, where it is likely to hurt. */
export function freshFaults(client: string, ttlMs: number): { [Kind in RedisFaultKind]: Omit<FaultOf<Kind>, "kind"> } {
  const when = after(client, "read");
  const nodes = grantedTo(client);
  const ms = 1.5 * ttlMs;
  return {
    pause: { client, when: after(client, "worked"), forMs: ms },
    kill: { client, when: after(client, "worked") },
    "client-vanish": { client, when: after(client, "worked") },
    delay: { client, when: afterCommand(client), direction: "replies", ms },
    partition: { client, when, forMs: ms },
    reset: { client, when: afterCommand(client) },
    "error-reply": { client, when },
    "script-flush": { when },
    "server-stall": { when, forMs: ms },
    "server-down": { when, forMs: ms },
    "server-error": { error: "READONLY", when, forMs: ms },
    "work-throws": { client, when },
    cancel: { client, when: afterCommand(client) },
    "replication-lag": { when: at(0), ms: ttlMs },
    "server-clock-jump": { nodes, when, byMs: ttlMs },
    "client-clock-jump": { client, when, byMs: -ttlMs },
    failover: { nodes, when },
    "restart-empty": { nodes, when },
    eviction: { nodes, when },
    "force-unlock": { client, when },
    "late-write": { client, when: after(client, "worked"), ms },
    "hung-holder": { client, when },
  };
}

const STEP_WORDS: Record<Step, string> = {
  call: "asks",
  enter: "enters",
  read: "has read",
  worked: "is about to write",
  write: "has written",
  exit: "leaves",
  return: "has released",
};

const PHASE_WORDS: Record<Phase, string> = { call: "acquire", enter: "renewal", exit: "release" };

export function triggerWords(when: Trigger): string {
  if (when.on === "time") return when.atMs === 0 ? "at the start" : `at ${duration(when.atMs)}`;
  const later = when.plusMs ? `, + ${duration(when.plusMs)}` : "";
  if (when.on === "fault") return `after the ${when.kind}${later}`;
  const round = (when.round ?? 1) > 1 ? `, round ${when.round}` : "";
  if (when.on === "step") return `${when.client} ${STEP_WORDS[when.step]}${round}${later}`;
  const nth = when.nth > 1 ? ` command ${when.nth}` : "";
  return `${when.moment} ${when.client}'s ${PHASE_WORDS[when.since]}${nth}${round}${later}`;
}

export const triggersFor = (clients: readonly string[]): Trigger[] => [
  at(0),
  ...clients.flatMap((client) => [
    beforeCommand(client),
    afterCommand(client),
    after(client, "read"),
    after(client, "worked"),
    beforeCommand(client, { since: "exit" }),
    after(client, "return"),
  ]),
];

export function nodesWords(nodes: Nodes | undefined): string {
  if (nodes === undefined) return "all";
  return Array.isArray(nodes) ? `number ${listed(nodes)}` : `${nodes.count ?? 1} that granted ${nodes.grantedTo}`;
}

/** Every server, one that granted a client's lock, and the last one, two, three and so on. */
export function nodeChoices(client: string, all: number): (Nodes | undefined)[] {
  const servers = range(all);
  return [undefined, grantedTo(client), ...servers.slice(1).map((size) => servers.slice(-size))];
}
