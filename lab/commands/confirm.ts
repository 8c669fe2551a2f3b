import { whyBroken } from "../judge/doubts.js";
import { judge } from "../judge/judge.js";
import type { FindingKind } from "../model/finding.js";
import type { History } from "../model/history.js";
import type { Confirmation, Result } from "../model/report.js";
import { listed } from "../model/words.js";
import type { LoadedLock } from "../runner/loaded-lock.js";
import { type Runner, whyCannotRun } from "../runner/runner.js";
import type { Budget } from "../search/budget.js";

/** Replays each simulated finding once on real servers, and marks whether the same check fired with the same blame. */
export async function confirmFindings(
  results: readonly Result[],
  locks: readonly LoadedLock[],
  real: Runner,
  events: Budget["events"],
): Promise<void> {
  const replays = new Map<string, Promise<History>>();
  const all = results.flatMap((result) => result.findings.map((finding) => ({ finding, result })));
  let done = 0;
  await Promise.all(
    all.map(async ({ finding, result }) => {
      const lock = locks.find(({ declaration }) => declaration === result.subject.declaration) as LoadedLock;
      const { plan, learned } = finding.history;
      const reason = whyCannotRun({ runner: real, lock }, plan);
      if (reason === undefined) {
        const key = `${locks.indexOf(lock)} ${JSON.stringify(plan)}`;
        const replay = replays.get(key) ?? real.run({ ...lock, learned: learned && [learned] }, plan);
        replays.set(key, replay);
        Object.assign(finding, compare(finding, await replay, lock), { server: real.server });
      } else Object.assign(finding, { confirmed: false, reason });
      events?.emit("progress", "confirming", ++done / all.length);
    }),
  );
}

function compare(finding: FindingKind, history: History, lock: LoadedLock): Confirmation {
  const { kinds, doubt, trial } = judge(history, lock.declaration);
  // On a server that lacks one of its commands, it is not the lock whose limits were mapped.
  const broken = finding.blame === "limit" && whyBroken(trial);
  if (broken) return { confirmed: false, reason: broken };
  if (kinds.some(({ check, blame }) => check === finding.check && blame === finding.blame)) return { confirmed: true };
  const seen =
    kinds.length > 0 ? listed([...new Set(kinds.map(({ check, blame }) => `${check} (${blame})`))]) : "nothing";
  return { confirmed: false, reason: doubt() ?? `Real servers showed ${seen}.` };
}
