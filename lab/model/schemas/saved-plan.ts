import { z } from "zod";
import { excessOf } from "../limits.js";
import type { SavedPlan } from "../report.js";
import { pastPlanSchema } from "./plan.js";

export const formatSchema = z.literal(1, "this version of locklab reads format 1");

/** It had no limits on a plan's totals, and what it saved must still open. */
const VERSION_WITHOUT_TOTALS = "0.1.0";

export const savedPlanSchema: z.ZodType<SavedPlan> = z
  .object({
    format: formatSchema,
    lock: z.object({
      name: z.string(),
      file: z.string().optional(),
      fileFromPlan: z.string().optional(),
      exec: z.string().optional(),
      env: z.record(z.string(), z.string()).optional(),
    }),
    scenario: z.string().nullable().optional(),
    versions: z.record(z.string(), z.string()).optional(),
    plan: pastPlanSchema,
  })
  .superRefine(({ versions, plan }, context) => {
    const excess = versions?.locklab === VERSION_WITHOUT_TOTALS ? undefined : excessOf(plan);
    if (excess) context.addIssue({ code: "custom", path: ["plan"], message: excess });
  });
