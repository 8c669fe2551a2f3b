import { doubtAbout } from "../checks/doubts.js";
import { judge } from "../checks/judge.js";
import { claimsOf } from "../explore/profile.js";
import { verdictOf } from "../explore/results.js";
import { deploymentOf } from "../model/deployment.js";
import { UsageError } from "../model/errors.js";
import type { Result } from "../model/report.js";
import { savedHistorySchema } from "../model/schemas/history.js";
import { parseJsonOrExplain } from "../model/schemas/parse.js";
import type { LogOptions } from "./options.js";
import { type Text, wholeText } from "./read/text.js";

/** The lab writes a history as one string, and a string holds just under 512 MB. */
const MAX_MEGABYTES = 511;
const WAY_OUT = 'Give a .history.json file that "locklab run" or "locklab test" saved.';

/** Judges one of the lab's own histories again, with every check. */
export async function savedHistoryResult(text: Text, options: LogOptions): Promise<Result> {
  if ([options.permits, options.reentrant, options.ttlMs, options.skewMs].some((value) => value !== undefined))
    throw new UsageError(
      `${text.path} has one clock and says what its lock promises. Leave out --permits, --reentrant, --ttl and --skew.`,
    );
  const json = await wholeText(text, MAX_MEGABYTES);
  const { lock, ...history } = parseJsonOrExplain(savedHistorySchema, json, text.path, "history", WAY_OUT);
  const judgement = judge(history, lock);
  const findings = judgement.findings().map((finding) => ({ ...finding, history }));
  return {
    lock: lock.name,
    scenario: null,
    engine: history.engine,
    trials: 1,
    ...verdictOf(findings, findings.length > 0 ? undefined : doubtAbout(judgement.trial)),
    findings,
    ttlMs: history.plan.ttlMs,
    deployment: deploymentOf(history.plan),
    claims: claimsOf(judgement.trial),
    notes: [],
    subject: { declaration: lock, env: {}, packages: {} },
  };
}
