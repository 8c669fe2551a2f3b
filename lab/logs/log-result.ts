import { basename } from "node:path";
import type { Declaration } from "../model/lock.js";
import type { Result } from "../model/report.js";
import { verdictOf } from "../model/verdict.js";
import { count } from "../model/words.js";
import { quoted } from "./bad-line.js";
import type { Events } from "./events.js";
import { judgeLog } from "./log-judge.js";
import { type Rules, rulesOf } from "./options.js";
import type { ParsedLog } from "./read/parsed-log.js";
import { STEP } from "./steps.js";

const KEYS_COMPARED = 10_000;
const ACQUIRE_IS_GRANT =
  'Each "acquire" is taken for a grant. If it is logged before the lock is granted, log "acquired" after it.';

const hasOnlyAcquire = ({ steps }: Events): boolean =>
  [STEP.acquire, STEP.acquired, STEP.granted].every((step) => ((steps >> step) & 1) === Number(step === STEP.acquire));

const declarationOf = (name: string, { permits, reentrant }: Rules): Declaration => ({
  name,
  permits,
  reentrant,
  service: "redis",
  nodes: 1,
  deployments: ["standalone"],
  renews: false,
  releases: true,
  survives: [],
  concurrent: true,
  fair: false,
  multi: false,
  cancels: false,
  accept: [],
  expected: {},
});

/** Keys are exact, as they are to a server. But two spellings of one key would hide its overlaps. */
function remarkOnLookalikes({ events: { keys }, remarks }: ParsedLog): void {
  const spellings = new Map<string, string>();
  for (let id = 0; id < Math.min(keys.size, KEYS_COMPARED); id++) {
    const key = keys.nameOf(id);
    const bare = key.normalize("NFKC").toLowerCase().replace(/\.$/, "");
    const other = spellings.get(bare);
    if (other === undefined) spellings.set(bare, key);
    else
      remarks.add(
        "lookalike-key",
        () => `The keys ${quoted(other)} and ${quoted(key)} are spelt differently, so they are judged as two locks.`,
      );
  }
}

export function logResult(log: ParsedLog): Result {
  log.refuseUnseenFields();
  const { events, remarks, options } = log;
  remarkOnLookalikes(log);
  const rules = rulesOf(options);
  const { findings, doubt, notes, summary } = judgeLog(events, rules, remarks, log.gaps, log.clock.first);
  const [first, ...more] = events.files.map(({ path }) => basename(path));
  const name = more.length > 0 ? `${first} and ${count(more.length, "more file")}` : (first ?? "");
  const isKeyless = findings.length > 0 && summary.keys === 1 && events.keys.nameOf(0) === "";
  return {
    lock: name,
    scenario: null,
    engine: "log",
    trials: 1,
    ...verdictOf(findings, doubt),
    findings,
    ttlMs: options.ttlMs ?? 0,
    deployment: "standalone",
    claims: `is taken to allow ${count(rules.permits, "holder")} of a key at a time${rules.reentrant ? ", with reentry" : ""}`,
    notes: [
      ...notes,
      ...log.clock.notes,
      ...log.notes,
      ...(findings.length > 0 && !options.acquired && hasOnlyAcquire(events) ? [ACQUIRE_IS_GRANT] : []),
      ...(isKeyless ? ["No row has a key, so all are taken to be about one lock. --key-field names the field."] : []),
    ],
    remarks: [
      ...remarks.sentences(),
      ...(summary.skipped ? [`Skipped in all: ${count(summary.skipped, "line")}.`] : []),
    ],
    log: summary,
    inputs: events.files.map(({ path }) => path),
    subject: { declaration: declarationOf(name, rules), env: {}, packages: {} },
  };
}
