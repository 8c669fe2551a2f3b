import { z } from "zod";
import { CHECKS } from "../finding.js";
import { blameSchema, expectationSchema } from "./lock.js";
import { formatSchema } from "./saved-plan.js";

const amount = z.int().min(0);

const finding = z.object({
  check: z.enum(CHECKS),
  blame: blameSchema,
  cause: z.string(),
  summary: z.string(),
  fails: z.boolean(),
  replay: z.string().optional(),
  accepted: z.string().optional(),
});

const result = z
  .object({
    lock: z.string(),
    scenario: z.string().nullable(),
    engine: z.string(),
    server: z.string().optional(),
    deployment: z.string(),
    ttlMs: z.number(),
    trials: amount,
    verdict: z.enum(["held", "violated", "inconclusive", "not-applicable"]),
    reason: z.string().optional(),
    exitCode: z.int(),
    expected: expectationSchema.optional(),
    asExpected: z.boolean().optional(),
    claims: z.string(),
    promises: z
      .object({
        tellsOfLoss: z.boolean(),
        renews: z.boolean(),
        token: z.boolean(),
        sequencer: z.boolean(),
        survives: z.array(z.string()),
      })
      .optional(),
    permits: amount.optional(),
    declares: z.array(z.string()).optional(),
    guard: z.string().optional(),
    planDigest: z.string().optional(),
    isDefaultSearch: z.boolean().optional(),
    learned: z.object({ keys: z.array(z.string()) }).optional(),
    coverage: z.object({ sweep: amount, sweepSize: amount, random: amount }).optional(),
    findings: z.array(finding),
  })
  .refine(
    ({ verdict, findings }) => (verdict === "violated") === findings.length > 0,
    "its verdict does not go with its findings",
  );

/** As much of a `report.json` as `diff` reads. What an earlier version did not save is optional. */
export const comparedReportSchema = z.object({
  format: formatSchema,
  error: z.undefined("it holds the error that ended its command").optional(),
  command: z.enum(["test", "run", "replay", "check"], "only the reports of test, run, replay and check are compared"),
  seed: z.int(),
  unfinished: z.string().optional(),
  shard: z.object({ index: amount, count: amount }).optional(),
  versions: z.record(z.string(), z.string()),
  results: z.array(result),
});

export type ComparedReport = z.infer<typeof comparedReportSchema>;
export type ComparedResult = ComparedReport["results"][number];
