import { z } from "zod";
import { sum } from "../../model/numbers.js";
import { parsed } from "./words.js";

const UNIT_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 36e5 };

/** What Consul allows with its usual settings. */
const SHORTEST_USUAL_TTL_MS = 10_000;
/** As the default of 15 s is to a TTL of a minute. */
const LOCK_DELAY_SHARE = 0.25;

const Terms = z.record(z.string(), z.unknown());

/** A duration as Go writes it, such as "1m30s". */
export const durationMs = (text: string): number =>
  sum(
    [...text.matchAll(/([\d.]{1,32})([^\d.]+)/g)].map(([, amount, unit = ""]) => Number(amount) * (UNIT_MS[unit] ?? 0)),
  );

/**
 * The body of a request for a session. Where the TTL is one that only the lab allows, the default lock-delay shrinks
 * with it. No setting does that, and 15 s would outlast every fault and make any dead holder's lock look stuck.
 * It gives the same buffer if it changes nothing.
 */
export function withLockDelayToScale(body: Buffer): Buffer {
  const terms = parsed(Terms, body) ?? {};
  const term = (name: string): unknown => Object.entries(terms).find(([key]) => key.toLowerCase() === name)?.[1];
  const ttlMs = durationMs(String(term("ttl")));
  if (term("lockdelay") !== undefined || !(ttlMs > 0 && ttlMs < SHORTEST_USUAL_TTL_MS)) return body;
  return Buffer.from(JSON.stringify({ ...terms, LockDelay: `${Math.ceil(LOCK_DELAY_SHARE * ttlMs)}ms` }));
}
