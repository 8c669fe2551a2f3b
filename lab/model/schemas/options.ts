import { z } from "zod";
import { DEPLOYMENTS } from "../deployment.js";
import { REAL_ENGINES } from "../history.js";
import { ttlSchema } from "./plan.js";

export const failOnSchema = z.enum(["bug", "limit", "none"]);

/** What the command line checks in its flags. A wrong value would be saved in files that then do not open. */
export const optionsSchema = z
  .object({
    engine: z.enum(["sim", ...REAL_ENGINES]),
    seed: z.int(),
    trials: z.int().min(1).or(z.literal(Infinity)),
    timeMs: z.number().min(0),
    ttlMs: ttlSchema,
    deployment: z.enum(DEPLOYMENTS),
    guard: z.literal("version"),
    workers: z.int().min(1),
    env: z.record(z.string(), z.string()),
    confirmOn: z.enum(REAL_ENGINES),
    failOn: failOnSchema,
    verbose: z.boolean(),
    keepHistory: z.boolean(),
  })
  .partial();
