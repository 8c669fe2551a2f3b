import { loadLock } from "../../explore/catalogue.js";
import { TEST_TTL_MS } from "../../explore/commands.js";
import type { Lab, Lock } from "../../explore/lab.js";
import { withLongTtl } from "../../explore/long-ttl.js";
import { DEFAULT_SEED } from "../../explore/options.js";
import { search } from "../../explore/search.js";
import { UsageError } from "../../model/errors.js";
import type { Finding } from "../../model/finding.js";
import { benchFor } from "../bench-for.js";
import type { Grade } from "../protocol.js";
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

async function gradeLock(lab: Lab, lock: Lock, terms: Terms): Promise<Grade> {
  const evasion = declaresLess(lock.declaration, terms);
  if (evasion) return { status: "failed", message: evasion };
  const bench = await benchFor(lab, lock, { ttlMs: TEST_TTL_MS });
  const { hopeless, isTtlFixed } = bench.profile;
  if (hopeless) return { status: "failed", message: hopeless };
  if (isTtlFixed) return { status: "failed", message: "The lease is the same whatever TTL is given. Keep to ttlMs." };

  const neglect = await neglectedDuty(bench, terms);
  const shortfall = neglect && { message: neglect.message, counterexample: runOf(lock, neglect.history) };
  // Where a bug that does harm is behind it, the search tells a shorter story.
  if (shortfall && !shortfall.counterexample.findings.some(isHarmful)) return { status: "failed", ...shortfall };

  const { findings, trials, reason } = await search(await withLongTtl(lab, bench), {
    seed: DEFAULT_SEED,
    untilBug: true,
  });
  const bug = findings.find(isBug);
  if (bug) return { status: "failed", message: bug.summary, counterexample: counterexampleOf(lock, bug) };
  if (shortfall) return { status: "failed", ...shortfall };
  if (reason) return { status: "broken", message: `The search could not finish. ${reason}` };
  return { status: "passed", trials, limits: findings.map(({ history: _, ...finding }) => finding) };
}
