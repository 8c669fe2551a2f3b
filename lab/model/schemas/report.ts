import { z } from "zod";
import { DEPLOYMENTS } from "../deployment.js";
import { CHECKS } from "../finding.js";
import { REAL_ENGINES } from "../history.js";
import { MAX_SHARDS } from "../shard.js";
import { factsSchema } from "./learned.js";
import { blameSchema, declarationSchema, expectationSchema } from "./lock.js";
import { failOnSchema } from "./options.js";
import { formatSchema } from "./saved-plan.js";
import { codeFrameSchema, lineRangeSchema, sourceSchema } from "./source.js";

const amount = z.int().min(0);
const figure = z.number().nullable();
const texts = z.record(z.string(), z.string());
const percentiles = z.object({ p50: z.number(), p99: z.number() }).nullable();
const kind = { check: z.enum(CHECKS), blame: blameSchema, cause: z.string() };
const absent = z.undefined("a shard's report has no such field").optional();

// Loose where a later version may add a field that a merge only has to carry over.
const finding = z.looseObject({
  ...kind,
  time: z.number(),
  summary: z.string(),
  promise: z.string(),
  fix: z.string(),
  story: z.array(
    z.looseObject({
      timeMs: z.number(),
      exactMs: z.number().optional(),
      client: z.string().optional(),
      text: z.string(),
      source: sourceSchema.optional(),
      violation: z.literal(true).optional(),
    }),
  ),
  source: sourceSchema.optional(),
  code: codeFrameSchema.extend({ role: z.string() }).optional(),
  damage: z.object({ inStock: z.number(), sales: z.number(), left: z.number(), sold: z.number() }).optional(),
  history: z.string(),
  occurrences: amount.optional(),
  accepted: z.string().optional(),
  confirmed: z.boolean().optional(),
  server: z.string().optional(),
  reason: z.string().optional(),
  replay: z.string(),
});

const cost = z.looseObject({
  simulated: z.boolean(),
  calls: amount,
  acquisitions: amount,
  successRate: figure,
  waitMs: percentiles,
  holdMs: percentiles,
  acquisitionsPerSecond: figure,
  commandsPerAcquisition: figure,
  commandLatencyMs: percentiles,
  recoveryMs: figure,
  evenness: figure,
});

const coverage = z.object({
  sweep: amount,
  sweepSize: amount,
  random: amount,
  longTtl: z.object({ ttlMs: z.number(), trials: amount }).optional(),
  stalls: z.object({ trials: amount, worstMs: z.number() }).optional(),
  unreached: z.array(lineRangeSchema).optional(),
  faults: z.record(z.string(), z.object({ planned: amount, fired: amount })),
});

const result = z
  .looseObject({
    lock: z.string(),
    exec: z.string().optional(),
    scenario: z.string().nullable(),
    engine: z.enum(["sim", ...REAL_ENGINES]),
    server: z.string().optional(),
    trials: amount,
    verdict: z.enum(["held", "violated", "inconclusive", "not-applicable"]),
    reason: z.string().optional(),
    findings: z.array(finding),
    ttlMs: z.number(),
    deployment: z.enum(DEPLOYMENTS),
    claims: z.string(),
    learned: factsSchema.optional(),
    renewsSilently: z.boolean().optional(),
    notes: z.array(z.string()),
    errors: z.array(z.string()).optional(),
    grants: amount.optional(),
    cost: cost.optional(),
    expected: expectationSchema.optional(),
    asExpected: z.boolean().optional(),
    coverage: coverage.optional(),
    sightings: z
      .array(z.object({ ...kind, occurrences: amount, rank: z.array(z.number()), hidesBug: z.boolean() }))
      .optional(),
    keptHistory: z.string().optional(),
    unusedAccepts: absent,
    margins: absent,
    advice: absent,
    remarks: absent,
    log: absent,
    inputs: absent,
  })
  .refine(({ verdict, findings, trials, reason, asExpected }) => {
    if (verdict === "violated") return findings.length > 0;
    if (findings.length > 0) return false;
    if (verdict === "held") return trials > 0 && reason === undefined;
    return reason !== undefined && (verdict === "inconclusive" ? asExpected !== true : trials === 0);
  }, "its verdict does not go with its findings, trials and reason");

const shard = z
  .object(
    {
      index: z.int().min(1),
      count: z.int().max(MAX_SHARDS),
      failOn: failOnSchema.optional(),
      flags: texts,
      digests: z.object({ locks: z.string(), scenarios: z.string(), env: z.string() }),
      locks: z.array(declarationSchema),
    },
    "it does not say which shard it is, so it ran without --shard or was stopped as it began",
  )
  .refine(({ index, count }) => index <= count, "its index is above its count");

/** The `report.json` of one shard. Its exit codes are not read, since a merge works them out again. */
export const shardReportSchema = z.object({
  format: formatSchema,
  error: z.undefined("it holds the error that ended its command").optional(),
  command: z.enum(["run", "test"], "only the reports of run and test are merged"),
  mergedShards: z.undefined("it is already merged").optional(),
  shard,
  seed: z.int(),
  unfinished: z.enum(["interrupted", "running"]).optional(),
  versions: texts,
  scenarios: z
    .array(
      z.object({
        name: z.string(),
        title: z.string(),
        lesson: z.string().optional(),
        showsCost: z.boolean().optional(),
      }),
    )
    .optional(),
  results: z.array(result),
});

export type ShardReport = z.infer<typeof shardReportSchema>;
