import { judge } from "../../lab/judge/judge.js";
import { kindKey } from "../../lab/model/finding.js";
import type { History } from "../../lab/model/history.js";
import type { Evidence } from "../../lab/model/report.js";
import { verdictOf } from "../../lab/model/verdict.js";
import type { LoadedLock } from "../../lab/runner/loaded-lock.js";
import { VERSION } from "../../lab/system/version.js";
import { damageIn, grantsIn } from "../../lab/trial/cost.js";
import { savedPlan } from "../../reports/save.js";
import { timelineOf } from "../../reports/timeline/build.js";
import type { Run } from "../protocol.js";

/** A history, judged and laid out for the page. */
export function runOf(lock: LoadedLock, history: History, scenario: string | null = null): Run {
  const { declaration } = lock;
  const judgement = judge(history, declaration);
  const { trial } = judgement;
  const findings = judgement.findings();
  const focus = findings.map(({ time }) => time);
  const about = { lock: declaration.name, scenario };
  return {
    ...about,
    plan: history.plan,
    history,
    timeline: timelineOf(history, declaration, focus.length > 0 ? focus : undefined),
    ...verdictOf(findings, judgement.doubt()),
    findings,
    grants: grantsIn(trial),
    damage: damageIn(trial),
    saved: savedPlan({ ...about, subject: lock }, history, { locklab: VERSION, node: process.versions.node }, "."),
  };
}

/** The run in which a search saw a finding, with that finding first. */
export function counterexampleOf(lock: LoadedLock, evidence: Evidence): Run {
  const run = runOf(lock, evidence.history);
  const rank = (finding: Run["findings"][number]): number => Number(kindKey(finding) !== kindKey(evidence));
  return { ...run, findings: run.findings.toSorted((first, second) => rank(first) - rank(second)) };
}
