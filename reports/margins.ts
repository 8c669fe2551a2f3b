import type { Margin, SavedResult } from "../lab/model/report.js";
import type { TtlAdvice } from "../lab/model/ttl-advice.js";
import { count, duration, listed } from "../lab/model/words.js";

export const marginsCaption = ({ holdMs = 0, ttlMs }: SavedResult): string =>
  `The smallest fault that breaks it, with a TTL of ${duration(ttlMs)} and ${duration(holdMs)} of work`;

export function marginWords(ms: number | null, { triedUpToMs }: Margin): string {
  if (ms === 0) return "with no fault";
  return ms === null ? `none up to ${duration(triedUpToMs)}` : duration(ms);
}

export const needsWords = ({ needs = [] }: Margin): string => listed(needs);

/** With its headings. */
export function marginsTable({ margins = [] }: SavedResult): string[][] {
  const rows = margins.map((margin) => [
    margin.fault,
    marginWords(margin.overlapMs, margin),
    marginWords(margin.lostUpdateMs, margin),
    needsWords(margin),
  ]);
  const columns = margins.some(needsWords) ? 4 : 3;
  return [["fault", "two inside", "update lost", "together with"], ...rows].map((row) => row.slice(0, columns));
}

const conditionsWords = ({ pauseMs, delayMs }: TtlAdvice, holdMs: number): string =>
  listed([
    `${duration(holdMs)} of work`,
    ...(pauseMs > 0 ? [`a pause of ${duration(pauseMs)}`] : []),
    ...(delayMs > 0 ? [`delays of ${duration(delayMs)}`] : []),
  ]);

function adviceHeadline(advice: TtlAdvice, holdMs: number): string {
  const { outcome, ttlMs, fixedLeaseMs, failed } = advice;
  const conditions = conditionsWords(advice, holdMs);
  const but = advice.held?.refused
    ? " That keeps others out, but at each TTL that was tried those faults kept a client from getting in."
    : "";
  if (ttlMs !== null) return `use a TTL of ${duration(ttlMs)} for ${conditions}.${but}`;
  const lease = fixedLeaseMs ? `Its lease is fixed at ${duration(fixedLeaseMs)}` : "It has no lease";
  if (outcome === "irrelevant")
    return `it stands ${conditions} as it is. ${lease}, so the TTL makes no difference.${but}`;
  return `no TTL helps with ${conditions}. ${fixedLeaseMs ? lease : `It still fails at ${duration(failed?.ttlMs ?? 0)}`}.`;
}

function pauseHeadline({ margins = [], ttlMs, holdMs = 0 }: SavedResult): string {
  const setting = `with a TTL of ${duration(ttlMs)} and ${duration(holdMs)} of work`;
  const pause = margins.find(({ fault }) => fault === "pause");
  if (!pause) return `its margins were measured ${setting}.`;
  if (pause.overlapMs === null) return `${setting}, no pause up to ${duration(pause.triedUpToMs)} lets two in.`;
  return `${setting}, ${pause.overlapMs === 0 ? "two get in with no fault" : `a pause of ${duration(pause.overlapMs)} lets two in`}.`;
}

/** It never says that there is no bug, since it does not search for one. */
export function marginsHeadline(result: SavedResult): string {
  const { lock, reason, advice, holdMs = 0, findings } = result;
  const bug = findings.some(({ blame }) => blame === "bug") ? " It has a bug, which no TTL mends." : "";
  if (reason) return `Inconclusive for ${lock}. ${reason}${bug}`;
  return `${lock}: ${advice ? adviceHeadline(advice, holdMs) : pauseHeadline(result)}${bug}`;
}

function costWords({ waitAfterDeath: wait }: NonNullable<TtlAdvice["held"]>, isRecommended: boolean): string {
  if (wait === "endless") return "If a holder dies, the others may wait for good.";
  if (wait === "connection") return "If a holder dies, the others wait until the server sees its connection end.";
  return `If a holder dies, the others wait up to ${duration(wait)}.${isRecommended ? " A longer TTL makes that wait longer." : ""}`;
}

/** What stands behind a recommendation, or how to ask for one. */
export function adviceWords({ margins, advice }: SavedResult): string[] {
  if (!margins) return [];
  if (!advice) return ["To be recommended a TTL, say what you expect: --hold 300ms --pause 2s --delay 500ms."];
  const { outcome, ttlMs, pauseMs, delayMs, fixedLeaseMs, failed, held } = advice;
  if (outcome === "inconclusive") return ["No TTL can be recommended."];
  const faults = pauseMs > 0 && delayMs > 0 ? ", with the pause and the delays alone and together" : "";
  return [
    held && `${ttlMs ? `At ${duration(ttlMs)} it` : "It"} held in ${count(held.trials, "trial")}${faults}.`,
    held?.refused && `In ${held.refused} of those, the faults kept the client from getting the lock at all.`,
    failed && `At ${duration(failed.ttlMs)} it failed: ${failed.reason}`,
    !held && fixedLeaseMs && "It ignores the TTL that it is given. Make its code use that, and ask again.",
    held && costWords(held, ttlMs !== null),
    held && 'Only these faults were allowed for. "locklab test" searches for bugs.',
  ].filter((line) => typeof line === "string");
}
