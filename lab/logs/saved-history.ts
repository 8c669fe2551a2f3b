import { claimsOf, promisesOf } from "../explain/promises.js";
import { calmErrorsIn } from "../judge/doubts.js";
import { judge } from "../judge/judge.js";
import { notesOnShortenedDelay, withoutDelaysDoing } from "../judge/shortened-delay.js";
import { deploymentOf } from "../model/deployment.js";
import { UsageError } from "../model/errors.js";
import { factsOf, learnedWords, NOTHING_LEARNED } from "../model/learned.js";
import type { Result } from "../model/report.js";
import { savedHistorySchema } from "../model/schemas/history.js";
import { parseJsonOrExplain } from "../model/schemas/parse.js";
import { fewErrors, verdictOf } from "../model/verdict.js";
import { holdsOf } from "../trial/claims.js";
import { keysOf, Trial } from "../trial/trial.js";
import type { LogOptions } from "./options.js";
import { type Text, wholeText } from "./read/text.js";
import { excerptResult, isExcerpt } from "./saved-excerpt.js";

/** The lab writes a history as one string, and a string holds just under 512 MB. */
const MAX_MEGABYTES = 511;
const WAY_OUT = 'Give a .history.json file that "locklab run" or "locklab test" saved.';

const NOT_LEARNED =
  "This history does not say which of its holders' keys is the lock, so the lab cannot tell who is to blame. Replay its plan.";

/** A history from before locks were learned leaves no doubt only if each holder had one key for each lock. */
const isAmbiguous = (trial: Trial): boolean =>
  !trial.history.learned &&
  holdsOf(trial).some(({ call, grant }) => new Set(grant.marks.map(({ key }) => key)).size > keysOf(call).length);

/** Judges one of the lab's own histories again, with every check. */
export async function savedHistoryResult(text: Text, options: LogOptions): Promise<Result> {
  const json = await wholeText(text, MAX_MEGABYTES);
  if (isExcerpt(text)) return excerptResult(json, text.path, options);
  if ([options.permits, options.reentrant, options.ttlMs, options.skewMs].some((value) => value !== undefined))
    throw new UsageError(
      `${text.path} has one clock and says what its lock promises. Leave out --permits, --reentrant, --ttl and --skew.`,
    );
  const { lock, server, ...saved } = parseJsonOrExplain(savedHistorySchema, json, text.path, "history", WAY_OUT);
  const isUnclear = isAmbiguous(new Trial(saved, lock));
  const history = isUnclear ? { ...saved, learned: NOTHING_LEARNED } : saved;
  const judgement = judge(history, lock);
  const { findings, doubt = findings.length > 0 ? judgement.unsettled() : judgement.doubt() } = withoutDelaysDoing(
    judgement.findings().map((finding) => ({ ...finding, history })),
  );
  const errors = fewErrors(calmErrorsIn(judgement.trial));
  return {
    lock: lock.name,
    scenario: null,
    engine: history.engine,
    ...(server && { server }),
    inputs: [text.path],
    trials: 1,
    ...verdictOf(findings, isUnclear ? NOT_LEARNED : doubt),
    findings,
    ttlMs: history.plan.ttlMs,
    deployment: deploymentOf(history.plan),
    claims: claimsOf(promisesOf(judgement.trial)),
    ...(saved.learned && { learned: factsOf(saved.learned) }),
    notes: [...(saved.learned ? [learnedWords(saved.learned, lock.service)] : []), ...notesOnShortenedDelay([history])],
    ...(errors.length > 0 && { errors }),
    subject: { declaration: lock, env: {}, packages: {} },
  };
}
