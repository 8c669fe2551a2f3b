import type { FaultKind } from "../../model/fault-kinds.js";
import { isOfKind } from "../../model/finding.js";
import { sum } from "../../model/numbers.js";
import type { Coverage, Result } from "../../model/report.js";
import { byRank, type Sighting } from "../../model/shard.js";
import type { LineRange } from "../../model/source.js";
import { fewErrors, hasDoubt, verdictOf } from "../../model/verdict.js";
import { byImportance, doubtAboutLost, unusedOf } from "../../search/conclusion.js";
import { withoutRedundantKinds } from "../../search/redundant-kinds.js";

/** Only where the lock is profiled on real servers, whose timing varies. */
const UNLIKE_SWEEPS = "Its calm runs differed between the shards, so their plans may overlap or leave gaps.";

/** What no shard reached. One that lists nothing of a file has run all of it. */
function commonRanges(first: LineRange[], second: LineRange[]): LineRange[] {
  return first
    .flatMap(({ file, from, to }) =>
      second.flatMap((other) =>
        other.file === file ? { file, from: Math.max(from, other.from), to: Math.min(to, other.to) } : [],
      ),
    )
    .filter(({ from, to }) => from <= to);
}

function joinCoverage(parts: Coverage[]): Coverage {
  const faults = new Map<FaultKind, { planned: number; fired: number }>();
  for (const [name, { planned, fired }] of parts.flatMap((part) => Object.entries(part.faults))) {
    const known = faults.get(name as FaultKind) ?? { planned: 0, fired: 0 };
    faults.set(name as FaultKind, { planned: known.planned + planned, fired: known.fired + fired });
  }
  const [long, stalls] = [parts.flatMap((part) => part.longTtl ?? []), parts.flatMap((part) => part.stalls ?? [])];
  const unreached = parts.flatMap((part) => (part.unreached ? [part.unreached] : []));
  return {
    sweep: sum(parts.map(({ sweep }) => sweep)),
    sweepSize: Math.max(...parts.map(({ sweepSize }) => sweepSize)),
    random: sum(parts.map(({ random }) => random)),
    ...(long[0] && { longTtl: { ttlMs: long[0].ttlMs, trials: sum(long.map(({ trials }) => trials)) } }),
    ...(stalls[0] && {
      stalls: {
        trials: sum(stalls.map(({ trials }) => trials)),
        worstMs: Math.max(...stalls.map(({ worstMs }) => worstMs)),
      },
    }),
    faults: Object.fromEntries(faults),
    ...(unreached.length > 0 && unreached.length === parts.length && { unreached: unreached.reduce(commonRanges) }),
  };
}

/** Each kind as the shard with its best plan saw it, with the occurrences of all, and the best evidence that any has. */
function joinSightings(shards: readonly Result[]): (Sighting & { finding: Result["findings"][number] | undefined })[] {
  const all = shards
    .flatMap(({ sightings = [], findings }) =>
      sightings.map((seen) => ({ ...seen, finding: findings.find(isOfKind(seen)) })),
    )
    .sort(byRank);
  return all.flatMap((best) => {
    const alike = all.filter(isOfKind(best));
    if (alike[0] !== best) return [];
    const finding = alike.find((seen) => seen.finding)?.finding;
    return [{ ...best, occurrences: sum(alike.map(({ occurrences }) => occurrences)), finding }];
  });
}

/** What one search over all the shards' plans would have given. `unfinished` says why it is less than that. */
export function joinSearch(shards: readonly [Result, ...Result[]], unfinished: string | undefined): Result {
  const wanted = withoutRedundantKinds(joinSightings(shards), shards[0].subject.declaration.accept);
  const findings = wanted.flatMap(({ finding, occurrences }) => (finding ? [{ ...finding, occurrences }] : []));
  findings.sort(byImportance);
  const trials = sum(shards.map((shard) => shard.trials));
  const doubt =
    unfinished ??
    shards.find(hasDoubt)?.reason ??
    doubtAboutLost(wanted, findings) ??
    (trials === 0 ? "No shard ran a trial." : undefined);
  const coverages = shards.flatMap(({ coverage }) => coverage ?? []);
  const isOneSweep = new Set(coverages.map(({ sweepSize }) => sweepSize)).size <= 1;
  // A shard with no finding has no saved plan to say where the lock's file is.
  const { reason: _, sightings: __, ...base } = shards.find((shard) => shard.findings.length > 0) ?? shards[0];
  const errors = fewErrors(shards.flatMap((shard) => shard.errors ?? []));
  return {
    ...base,
    ...(errors.length > 0 && { errors }),
    trials,
    ...verdictOf(findings, doubt),
    findings,
    notes: [...new Set(shards.flatMap(({ notes }) => notes)), ...(isOneSweep ? [] : [UNLIKE_SWEEPS])],
    ...(coverages.length > 0 && { coverage: joinCoverage(coverages) }),
    ...(coverages.length > 0 && !unfinished && unusedOf(base.subject.declaration.accept, findings)),
  };
}
