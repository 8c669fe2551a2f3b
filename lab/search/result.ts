import { claimsOf } from "../explain/promises.js";
import { unlessBlamed } from "../judge/doubts.js";
import { withoutDelaysDoing } from "../judge/shortened-delay.js";
import type { LockUnderTest } from "../learn/lock-under-test.js";
import { factsOf, learnedAt, learnedWords } from "../model/learned.js";
import type { Profile } from "../model/profile.js";
import { YOUR_COMMAND } from "../model/replay-command.js";
import type { Evidence, Result } from "../model/report.js";
import { accepts, fewErrors, verdictOf } from "../model/verdict.js";
import type { Runner } from "../runner/runner.js";

const CHECKED_IF_DECLARED = ["renews", "releases", "reentrant", "concurrent", "fair", "multi", "cancels"] as const;

interface Observed {
  scenario: string | null;
  trials: number;
  findings: Evidence[];
  /** Why finding nothing would prove nothing. */
  doubt?: string | undefined;
  /** What calls threw with no fault. */
  errors?: string[];
  /** A command that the server could make no sense of, with no fault. */
  broken?: string | undefined;
}

/** A lock file's calm runs are simulated on any engine, so only the trials tell what a real server lacks. */
function brokenOn({ engine, server }: Runner, profile: Profile, observed: Observed): string | undefined {
  const here = engine === "sim" ? (profile.broken ?? observed.broken) : observed.broken;
  return here ? `${here} The server is ${server}.` : profile.broken;
}

export function resultOf({ runner, lock, profile }: LockUnderTest, observed: Observed): Result {
  const { program: _, learned: all, ...subject } = lock;
  const { scenario, trials } = observed;
  const broken = unlessBlamed(brokenOn(runner, profile, observed), observed.findings);
  const sure = withoutDelaysDoing(observed.findings);
  // The limits of a lock whose commands fail are not those of the lock that was meant.
  const findings = sure.findings.filter(({ blame }) => !broken || blame === "bug");
  const doubt = broken ?? sure.doubt ?? observed.doubt;
  const learned = learnedAt(all, profile.ttlMs);
  const errors = fewErrors([...profile.errors, ...(observed.errors ?? [])]);
  return {
    lock: lock.declaration.name,
    ...(lock.exec && { exec: YOUR_COMMAND }),
    scenario,
    engine: runner.engine,
    server: runner.server,
    trials,
    ...verdictOf(findings, doubt),
    findings: findings.map((finding) => {
      const accepted = lock.declaration.accept.find((entry) => accepts(entry, finding))?.reason;
      return { ...finding, ...(accepted !== undefined && { accepted }) };
    }),
    ttlMs: profile.ttlMs,
    deployment: profile.deployment,
    claims: claimsOf(profile.promises),
    promises: profile.promises,
    permits: lock.declaration.permits,
    declares: CHECKED_IF_DECLARED.filter((name) => lock.declaration[name]),
    ...(profile.guard && { guard: profile.guard }),
    ...(learned && { learned: factsOf(learned) }),
    ...((lock.declaration.renews || learned?.renews) && !profile.promises.tellsOfLoss && { renewsSilently: true }),
    notes: [...(learned ? [learnedWords(learned, profile.service)] : []), ...profile.notes],
    ...(errors.length > 0 && { errors }),
    subject,
  };
}
