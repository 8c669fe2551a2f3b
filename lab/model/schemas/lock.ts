import { z } from "zod";
import { DEPLOYMENTS } from "../deployment.js";
import { DESIGN_FAULTS } from "../fault-kinds.js";
import { CHECKS, type Expectation } from "../finding.js";
import type { Declaration } from "../lock.js";
import { SERVICE_NAMES } from "../service.js";

export const MAX_NODES = 15;

export const blameSchema = z.enum(["bug", "limit"]);

export const expectationSchema: z.ZodType<Expectation> = z.union([
  z.literal("not-applicable"),
  z.strictObject({
    ...Object.fromEntries(CHECKS.map((check) => [check, blameSchema.optional()])),
    grants: z.int().min(0).optional(),
  }),
]);

/** Strict, since a misspelt `renews` or `permits` would change verdicts without a word. */
export const declarationSchema: z.ZodType<Declaration> = z
  .strictObject({
    name: z.string().min(1),
    title: z.string().optional(),
    order: z.number().optional(),
    service: z.enum(SERVICE_NAMES).default("redis"),
    nodes: z.int().min(1).max(MAX_NODES).default(1),
    deployments: z.array(z.enum(DEPLOYMENTS)).min(1).default(["standalone"]),
    renews: z.boolean().default(false),
    releases: z.boolean().default(true),
    permits: z.int().min(1).max(50).default(1),
    survives: z.array(z.enum(DESIGN_FAULTS)).default([]),
    concurrent: z.boolean().default(true),
    reentrant: z.boolean().default(false),
    fair: z.boolean().default(false),
    multi: z.boolean().default(false),
    cancels: z.boolean().default(false),
    accept: z
      .array(z.strictObject({ check: z.enum(CHECKS), cause: z.string().optional(), reason: z.string() }))
      .default([]),
    expected: z.record(z.string(), expectationSchema).default({}),
  })
  .refine(
    ({ nodes, deployments }) => nodes === 1 || deployments.every((deployment) => deployment === "standalone"),
    "a lock with several nodes must be standalone",
  )
  .refine(
    ({ service, deployments }) => service === "redis" || deployments.every((deployment) => deployment === "standalone"),
    "only Redis has other deployments than standalone",
  );
