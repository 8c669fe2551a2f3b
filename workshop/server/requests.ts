import { z } from "zod";
import { durationsIn } from "../../lab/model/limits.js";
import { sum } from "../../lab/model/numbers.js";
import type { Plan } from "../../lab/model/plan.js";
import { parseOrExplain } from "../../lab/model/schemas/parse.js";
import { planSchema } from "../../lab/model/schemas/plan.js";
import { type BreakRequest, LIMITS, type RunRequest } from "../protocol.js";

function excessOf(plan: Plan): string | undefined {
  const tasks = plan.clients.flatMap((client) => client.tasks);
  const workMs = sum(tasks.map(({ rounds = 1, holdMs, restMs = 0 }) => rounds * (holdMs + restMs)));
  const amounts: [amount: number, limit: number, what: string][] = [
    [plan.ttlMs, LIMITS.maxTtlMs, "ms of TTL"],
    [tasks.length, LIMITS.clients, "clients or tasks"],
    [sum(tasks.map(({ rounds = 1 }) => rounds)), LIMITS.calls, "calls"],
    [plan.faults.length, LIMITS.faults, "faults"],
    [Math.max(...durationsIn(plan).map(({ ms }) => ms)) / plan.ttlMs, LIMITS.durationTtls, "TTLs in one duration"],
    [workMs / plan.ttlMs, LIMITS.workTtls, "TTLs of work and rest"],
  ];
  if (plan.ttlMs < LIMITS.minTtlMs) return `its TTL is ${plan.ttlMs} ms, and the least is ${LIMITS.minTtlMs}`;
  const [amount, limit, what] = amounts.find(([amount, limit]) => amount > limit) ?? [];
  return amount === undefined ? undefined : `it has ${Math.ceil(amount)} ${what}, and the most is ${limit}`;
}

const smallPlan = planSchema.superRefine((plan, context) => {
  const excess = excessOf(plan);
  if (excess) context.addIssue(excess);
});

const name = z.string().max(100);
const ttlRange = `the TTL must be from ${LIMITS.minTtlMs} to ${LIMITS.maxTtlMs} ms`;
const breakSchema = z.strictObject({
  lock: name,
  ttlMs: z.number().min(LIMITS.minTtlMs, ttlRange).max(LIMITS.maxTtlMs, ttlRange).optional(),
  seed: z.int().optional(),
  guard: z.literal("version").optional(),
});
const scenarioRunSchema: z.ZodType<RunRequest> = breakSchema.extend({ scenario: name });
const planRunSchema: z.ZodType<RunRequest> = breakSchema.extend({ plan: smallPlan });

export function parseRunRequest(body: unknown): RunRequest {
  const hasPlan = typeof body === "object" && body !== null && "plan" in body;
  const wayOut = hasPlan
    ? 'docs/plans.md lists the fields, and "locklab replay" takes larger plans.'
    : "Give a lock, and a scenario or a plan.";
  return parseOrExplain(hasPlan ? planRunSchema : scenarioRunSchema, body, "The playground cannot run this", wayOut);
}

export const parseBreakRequest = (body: unknown): BreakRequest =>
  parseOrExplain(breakSchema, body, "The playground cannot search this", "Give a lock from the catalogue.");
