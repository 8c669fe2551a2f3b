import { DEFAULT_SEED, TEST_TTL_MS } from "../../../lab/commands/options.js";
import { withLongTtl } from "../../../lab/learn/long-ttl.js";
import { loadLock } from "../../../lab/loading/catalogue.js";
import { UsageError } from "../../../lab/model/errors.js";
import type { Finding } from "../../../lab/model/finding.js";
import type { Lab } from "../../../lab/runner/lab.js";
import type { LoadedLock } from "../../../lab/runner/loaded-lock.js";
import { search } from "../../../lab/search/search.js";
import type { Grade } from "../../protocol.js";
import { prepareOnSimulator } from "../on-simulator.js";
import { counterexampleOf, runOf } from "../run-of.js";
import { neglectedDuty } from "./duties.js";
import { declaresLess, type Terms, termsOf } from "./terms.js";

const isBug = ({ blame }: Finding): boolean => blame === "bug";
const isHarmful = (finding: Finding): boolean =>
  isBug(finding) && !["unreleased", "needless-loss"].includes(finding.check);

/** Grades an attendee's file against the one that was handed out. A pass takes the whole search of `locklab test`. */
export async function grade(lab: Lab, { file, original }: { file: string; original: string }): Promise<Grade> {
  const terms = await termsOf(lab, await loadLock(lab, original));
  try {
    return await gradeLock(lab, await loadLock(lab, file), terms);
  } catch (error) {
    if (error instanceof UsageError) return { status: "broken", message: error.message };
    throw error;
  }
}

async function gradeLock(lab: Lab, lock: LoadedLock, terms: Terms): Promise<Grade> {
  const evasion = declaresLess(lock.declaration, terms);
  if (evasion) return { status: "failed", message: evasion };
  const tested = await prepareOnSimulator(lab, lock, { ttlMs: TEST_TTL_MS });
  const { hopeless, isTtlFixed } = tested.profile;
  if (hopeless) return { status: "failed", message: hopeless };
  if (isTtlFixed) return { status: "failed", message: "The lease is the same whatever TTL is given. Keep to ttlMs." };

  const neglect = await neglectedDuty(tested, terms);
  const shortfall = neglect && { message: neglect.message, counterexample: runOf(lock, neglect.history) };
  // Where a bug that does harm is behind it, the search tells a shorter story.
  if (shortfall && !shortfall.counterexample.findings.some(isHarmful)) return { status: "failed", ...shortfall };

  const { findings, trials, reason } = await search(await withLongTtl(lab, tested), {
    seed: DEFAULT_SEED,
    untilBug: true,
  });
  const bug = findings.find(isBug);
  if (bug) return { status: "failed", message: bug.summary, counterexample: counterexampleOf(lock, bug) };
  if (shortfall) return { status: "failed", ...shortfall };
  if (reason) return { status: "broken", message: `The search could not finish. ${reason}` };
  return { status: "passed", trials, limits: findings.map(({ history: _, ...finding }) => finding) };
}
