import { z } from "zod";
import { DEPLOYMENTS } from "../deployment.js";
import { type FaultKind, LASTING_ERRORS } from "../fault-kinds.js";
import { clientOf, type Fault } from "../faults.js";
import { durationsIn, excessOf, longestMs, MAX_TTL_MS } from "../limits.js";
import type { Plan } from "../plan.js";
import { PHASES, STEPS, type Trigger } from "../trigger.js";
import { WORKLOAD_NAMES } from "../workload.js";
import { MAX_NODES } from "./lock.js";
import { listOf } from "./parse.js";

export const MIN_TTL_MS = 20;

export const ttlSchema = z.number().min(MIN_TTL_MS).max(MAX_TTL_MS);

/** The limit at the longest TTL. A whole plan is held to the limit at its own. */
const LONGEST_MS = longestMs(MAX_TTL_MS);
const ms = z.number().min(0).max(LONGEST_MS);
const lasting = ms.positive();
const ordinal = z.int().min(1).max(10_000);
const client = z.string().min(1).max(200);
const key = z.string().min(1).max(1000);
const node = z.int().min(0).lt(MAX_NODES);
const nodes = z
  .union([listOf(node, "nodes", 1000), z.strictObject({ grantedTo: client, count: ordinal.optional() })])
  .optional();
const byMs = z.number().min(-LONGEST_MS).max(LONGEST_MS);

const FAULT_FIELDS = {
  pause: { client, forMs: lasting },
  kill: { client },
  "client-vanish": { client },
  delay: { client, nodes, direction: z.enum(["requests", "replies"]), ms: lasting, forMs: lasting.optional() },
  partition: { client, nodes, forMs: lasting },
  reset: { client, nodes, abrupt: z.boolean().optional(), forMs: ms.optional() },
  "error-reply": { client, nodes },
  "script-flush": { nodes },
  "server-stall": { nodes, forMs: lasting },
  "server-down": { nodes, forMs: lasting, vanishes: z.boolean().optional() },
  "server-error": { nodes, error: z.enum(LASTING_ERRORS), forMs: lasting },
  "work-throws": { client },
  cancel: { client },
  "replication-lag": { nodes, ms: lasting, forMs: lasting.optional() },
  "server-clock-jump": { nodes, byMs },
  "client-clock-jump": { client, byMs },
  failover: { nodes, reachedBy: client.optional() },
  "restart-empty": { nodes, forMs: ms.optional() },
  eviction: { nodes },
  "force-unlock": { client },
  "late-write": { client, ms: lasting },
  "hung-holder": { client },
  "session-loss": { client },
  "leader-loss": { nodes },
  "member-partition": { client, forMs: lasting },
} satisfies Record<FaultKind, z.ZodRawShape>;

const faultKinds = Object.keys(FAULT_FIELDS) as FaultKind[];
const timing = { plusMs: ms.optional(), orAtMs: ms.optional() };

const trigger: z.ZodType<Trigger> = z.discriminatedUnion("on", [
  z.strictObject({ on: z.literal("time"), atMs: ms }),
  z.strictObject({ on: z.literal("step"), client, step: z.enum(STEPS), round: ordinal.optional(), ...timing }),
  z.strictObject({
    on: z.literal("command"),
    client,
    since: z.enum(PHASES),
    round: ordinal.optional(),
    nth: ordinal,
    moment: z.enum(["before", "after"]),
    node: node.optional(),
    ...timing,
  }),
  z.strictObject({ on: z.literal("fault"), kind: z.enum(faultKinds), ...timing }),
]);

const variants = faultKinds.map((kind) =>
  z.strictObject({ kind: z.literal(kind), when: trigger, ...FAULT_FIELDS[kind] }),
);
export const faultSchema = z.discriminatedUnion("kind", variants as [(typeof variants)[number]]) as z.ZodType<Fault>;

const task = z.strictObject({
  start: trigger.optional(),
  holdMs: ms,
  rounds: ordinal.optional(),
  restMs: ms.optional(),
  persistMs: ms.optional(),
  key: key.optional(),
  alsoKeys: listOf(key, "keys", 100).optional(),
  innerKey: key.optional(),
});

/** Every client that a fault or a trigger names. */
function clientsNamedIn({ clients, faults }: Plan): string[] {
  const triggers = [
    ...faults.map(({ when }) => when),
    ...clients.flatMap(({ tasks }) => tasks.map(({ start }) => start)),
  ];
  return [
    ...faults.map(clientOf),
    ...faults.map((fault) => (fault.kind === "failover" ? fault.reachedBy : undefined)),
    ...faults.map((fault) => ("nodes" in fault && !Array.isArray(fault.nodes) ? fault.nodes?.grantedTo : undefined)),
    ...triggers.map((when) => (when && "client" in when ? when.client : undefined)),
  ].filter((name) => name !== undefined);
}

/** A plan of any size, as a history holds one: that has run already. */
export const pastPlanSchema: z.ZodType<Plan> = z
  .strictObject({
    // Each trial counts on from the run's seed, and so may pass the safe integers.
    seed: z.number().refine(Number.isInteger, "expected a whole number"),
    ttlMs: ttlSchema,
    waitMs: ms,
    deployment: z.enum(DEPLOYMENTS).optional(),
    replicas: z.boolean().optional(),
    guard: z.literal("version").optional(),
    workload: z.enum(WORKLOAD_NAMES).optional(),
    heed: z.boolean().optional(),
    clients: listOf(
      z.strictObject({ name: client, late: z.boolean().optional(), tasks: listOf(task, "tasks", 100, 1) }),
      "clients",
      200,
      1,
    ),
    faults: listOf(faultSchema, "faults", 1000),
  })
  .superRefine((plan, context) => {
    const limit = longestMs(plan.ttlMs);
    const long = durationsIn(plan).find(({ ms }) => ms > limit);
    if (long) {
      const message = `it is ${long.ms.toLocaleString("en-US")} ms, and the limit is ${limit.toLocaleString("en-US")}`;
      context.addIssue({ code: "custom", path: long.path, message });
    }
    const names = plan.clients.map(({ name }) => name);
    const taken = names.find((name, index) => names.indexOf(name) !== index || /^probe-\d+$/.test(name));
    if (taken !== undefined) context.addIssue(`the client name "${taken}" is taken`);
    const unknown = clientsNamedIn(plan).find((name) => !names.includes(name));
    if (unknown !== undefined) context.addIssue(`it names a client "${unknown}" that is not among its clients`);
  });

export const planSchema: z.ZodType<Plan> = pastPlanSchema.superRefine((plan, context) => {
  const excess = excessOf(plan);
  if (excess) context.addIssue(excess);
});
