import type { LockUnderTest } from "../learn/lock-under-test.js";
import type { Evidence, Result } from "../model/report.js";
import type { Sighting } from "../model/shard.js";
import { count } from "../model/words.js";
import type { Budget } from "./budget.js";
import { unreachedLines } from "./code-survey.js";
import { byImportance, doubtAboutLost, unusedOf } from "./conclusion.js";
import { hidesBug, withoutRedundantKinds } from "./redundant-kinds.js";
import type { Reruns } from "./reruns.js";
import { resultOf } from "./result.js";
import type { ShrunkFindings } from "./shrunk-findings.js";
import type { FindingGroup, Tally } from "./tally.js";

export interface SearchState {
  tested: LockUnderTest;
  budget: Budget;
  tally: Tally;
  reruns: Reruns;
  shrunk: ShrunkFindings;
}

/** A whole search's result, with each finding shrunk. */
export async function finalResult(state: SearchState): Promise<Result> {
  const { tested, budget, shrunk } = state;
  await shrunk.survey();
  const found = await resultWith(state, true, (groups) => shrunk.final(groups));
  const unreached = unreachedLines(tested);
  const result = unreached && found.coverage ? { ...found, coverage: { ...found.coverage, unreached } } : found;
  return budget.shard ? result : { ...result, ...unusedOf(tested.lock.declaration.accept, result.findings) };
}

/** What a search has at this moment. It waits for no real trial and shrinks nothing, and its verdict is never `held`. */
export async function resultSoFar(state: SearchState, total: number): Promise<Result> {
  const { tally, shrunk } = state;
  const ran =
    total === Infinity
      ? count(tally.trials, "trial")
      : `${tally.trials.toLocaleString("en-US")} of ${count(total, "trial")}`;
  const doubt = `The search had not ended, and had run ${ran}.`;
  const result = await resultWith(state, shrunk.canRepeat, (groups) => shrunk.atHand(groups), doubt);
  const raw = result.findings.filter((finding) => !shrunk.isShrunk(finding)).length;
  const note = `${count(raw, "finding")} had not been shrunk yet, so simpler plans may show the same.`;
  return raw > 0 ? { ...result, notes: [...result.notes, note] } : result;
}

async function resultWith(
  { tested, budget, tally, reruns }: SearchState,
  mayRunTrials: boolean,
  evidenceOf: (groups: FindingGroup[]) => Promise<(Evidence | undefined)[]>,
  unfinished?: string,
): Promise<Result> {
  // Copied at once, since the search may be going on.
  const { trials, hasBug, errors, broken, unsettled } = tally;
  const coverage = structuredClone(tally.coverage);
  // The limits of a lock whose commands fail are not told, and so not worth shrinking.
  const showsLimits = hasBug ? !budget.untilBug : broken === undefined || budget.shard !== undefined;
  const groups = [...tally.groups.values()]
    .map((group): FindingGroup => ({ ...group, plans: [...group.plans] }))
    .filter(({ kind }) => showsLimits || kind.blame === "bug");
  // Another shard may have the bug.
  const asks = mayRunTrials && (hasBug || budget.shard !== undefined);
  const seen = await Promise.all(
    groups.map(async (group): Promise<Sighting & { group: FindingGroup }> => {
      const { kind, occurrences, rank } = group;
      const { check, blame, cause } = kind;
      return { check, blame, cause, occurrences, rank, hidesBug: asks && (await hidesBug(group, reruns)), group };
    }),
  );
  const wanted = withoutRedundantKinds(seen, tested.lock.declaration.accept);
  const shown = await evidenceOf(wanted.map(({ group }) => group));
  const findings = wanted.flatMap(({ occurrences }, index) => (shown[index] ? [{ ...shown[index], occurrences }] : []));
  findings.sort(byImportance);
  const remarks = tested.runner.remarksOn?.(tested.lock);
  const failure = tally.problem ?? reruns.failure;
  const doubt = failure ?? doubtAboutLost(wanted, findings) ?? unfinished ?? unsettled ?? remarks?.doubt;
  const result = resultOf(tested, { scenario: null, trials, findings, doubt, errors, broken });
  return {
    ...result,
    notes: [...result.notes, ...(remarks?.note ? [remarks.note] : [])],
    coverage,
    ...(budget.shard && { sightings: seen.map(({ group: _, ...sighting }) => sighting) }),
  };
}
