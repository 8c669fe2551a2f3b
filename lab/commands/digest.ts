import { createHash } from "node:crypto";
import type { Plan } from "../model/plan.js";

const DIGEST_BYTES = 6;

export const digestOf = (value: unknown): string =>
  createHash("sha256")
    .update(JSON.stringify(value))
    .digest("hex")
    .slice(0, 2 * DIGEST_BYTES);

/** Of what is left once a report has told the seed, the TTL and the servers. */
export const planDigestOf = ({ clients, faults, heed }: Plan): string => digestOf([clients, faults, heed]);
