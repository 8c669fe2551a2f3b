import parseDuration from "parse-duration";
import { z } from "zod";
import { parsed } from "./words.js";

/** parse-duration takes more than Consul does, such as days, or a number alone. */
const GO_DURATION = /^\+?([\d.]{1,32}([nuµμm]?s|m|h)){1,32}$/;

/** What Consul allows with its usual settings. */
const SHORTEST_USUAL_TTL_MS = 10_000;
/** As the default of 15 s is to a TTL of a minute. */
const LOCK_DELAY_SHARE = 0.25;

const Terms = z.record(z.string(), z.unknown());

/** A duration as Go writes it, such as "1m30s". Anything else is 0. */
export const durationMs = (text: string): number =>
  (GO_DURATION.test(text) && parseDuration(text.replaceAll("μ", "u"))) || 0;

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
