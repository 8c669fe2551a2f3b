import { z } from "zod";
import type { HistoryEvent } from "../history.js";
import { REAL_ENGINES } from "../history.js";
import type { KeyState } from "../keys.js";
import { MAX_TRIAL_EVENTS } from "../limits.js";
import type { SavedHistory } from "../report.js";
import { learnedSchema } from "./learned.js";
import { declarationSchema, MAX_NODES } from "./lock.js";
import { listOf } from "./parse.js";
import { faultSchema, pastPlanSchema } from "./plan.js";
import { formatSchema } from "./saved-plan.js";
import { traceSchema } from "./source.js";

const time = z.number();
const client = z.string();
const index = z.int().min(0);
const node = index.lt(MAX_NODES);
const flag = z.literal(true).optional();
const token = z.union([z.number(), z.string().regex(/^-?\d+$/)]).optional();
const ofCall = { time, client, call: z.int() };

const keyStates = z.array(
  z.object({
    key: z.string(),
    // A real server names the type, and its modules add their own.
    type: z.string().pipe(z.custom<KeyState["type"]>()),
    items: z.array(z.tuple([z.string(), z.string()])),
    expiresAt: z.number().nullable(),
    fieldsExpireAt: z.array(z.tuple([z.string(), z.number()])).optional(),
    sessionMs: z.number().nullable().optional(),
  }),
);

const event: z.ZodType<HistoryEvent> = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("call"),
    ...ofCall,
    key: z.string(),
    alsoKeys: z.array(z.string()).optional(),
    within: z.int().optional(),
    probe: flag,
    untriggered: flag,
  }),
  z.object({
    type: z.literal("enter"),
    ...ofCall,
    token,
    sequencer: z.object({ key: z.string(), value: z.string() }).optional(),
    signs: z.boolean(),
  }),
  z.object({ type: z.literal("look"), ...ofCall, good: z.boolean() }),
  z.object({ type: z.enum(["read", "write"]), ...ofCall, value: z.number(), accepted: z.boolean(), late: flag }),
  z.object({ type: z.literal("exit"), ...ofCall, how: z.enum(["done", "aborted", "invalid", "refused", "threw"]) }),
  z.object({ type: z.literal("return"), ...ofCall, error: z.string().optional() }),
  z.object({
    type: z.literal("command"),
    time,
    client,
    node,
    args: z.array(z.string()),
    reply: z.string(),
    changes: keyStates,
    doubtMs: z.number().optional(),
    request: index.optional(),
  }),
  z.object({ type: z.literal("keys"), time, node, keys: keyStates, index }),
  z.object({ type: z.literal("lapse"), time, node, keys: z.array(z.string()) }),
  z.object({
    type: z.literal("fault"),
    time,
    index,
    fault: faultSchema,
    nodes: z.array(node),
    cancelled: z.object({ call: z.int(), phase: z.enum(["acquire", "release"]) }).optional(),
  }),
  z.object({ type: z.literal("heal"), time, index }),
  z.object({ type: z.literal("stall"), time, client: client.optional(), ms: z.number().min(0) }),
  z.object({
    type: z.literal("crash"),
    time,
    client,
    how: z.enum(["uncaught-exception", "unhandled-rejection", "unhandled-error-event", "process-exit"]),
    message: z.string(),
  }),
]);

const eventsOf = <Event extends { time: number }>(one: z.ZodType<Event>): z.ZodType<Event[]> =>
  listOf(one, "events", MAX_TRIAL_EVENTS).refine(
    (events) => events.every(({ time }, position) => time >= (events[position - 1]?.time ?? time)),
    "they are not in order of time",
  );

export const savedHistorySchema: z.ZodType<SavedHistory> = z.object({
  format: formatSchema,
  engine: z.enum(["sim", ...REAL_ENGINES]),
  plan: pastPlanSchema,
  lock: declarationSchema,
  server: z.string().optional(),
  roundTripMs: z.number().min(0),
  learned: learnedSchema.optional(),
  events: eventsOf(event),
  endTime: time,
  trace: traceSchema.optional(),
  problem: z.object({ kind: z.enum(["lock-file", "unsupported", "harness"]), message: z.string() }).optional(),
});

/** What is read of the history that `check` saves for a finding in a log. */
export const savedExcerptSchema = z.object({
  format: formatSchema,
  plan: z.object({ ttlMs: z.number() }),
  lock: z.object({ permits: z.int(), reentrant: z.boolean() }),
  events: eventsOf(
    z.object({ type: z.enum(["call", "enter", "exit", "return"]), ...ofCall, key: z.string().optional(), token }),
  ),
});
