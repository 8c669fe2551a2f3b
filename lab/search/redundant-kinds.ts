import { isDesignFault } from "../model/fault-kinds.js";
import type { Acceptance } from "../model/lock.js";
import type { Sighting } from "../model/shard.js";
import { isUnacceptedBug } from "../model/verdict.js";
import type { Reruns } from "./reruns.js";
import type { FindingGroup } from "./tally.js";

const BROKEN_RELEASES = ["no-release", "ineffective-release", "failed-release"];

/** Whether a limit's best plan shows the same check as a bug once its design fault is taken out. */
export async function hidesBug(
  { kind: { check, blame, cause }, plans: [plan] }: FindingGroup,
  reruns: Reruns,
): Promise<boolean> {
  if (blame === "bug" || !isDesignFault(cause)) return false;
  const kinds = await reruns.kindsIn({ ...plan, faults: plan.faults.filter(({ kind }) => kind !== cause) });
  return kinds.some((kind) => kind.check === check && kind.blame === "bug");
}

/** A bug also shows where the rules cannot blame it: after a design fault, or on a holder with no claim. That is no limit. */
export function withoutRedundantKinds<Seen extends Sighting>(
  sightings: readonly Seen[],
  accept: readonly Acceptance[],
): Seen[] {
  const bugs = sightings.filter(({ blame }) => blame === "bug");
  const repeatsBug = ({ blame, cause, hidesBug }: Sighting): boolean =>
    blame === "limit" && bugs.some((bug) => (isDesignFault(cause) ? hidesBug : bug.cause === cause));
  // So does it where they cannot tell its cause, as among several calls on one client.
  const isVaguer = ({ check, cause }: Sighting): boolean =>
    cause === "unknown" &&
    bugs.some((bug) => bug.check === check && bug.cause !== cause && isUnacceptedBug(bug, accept));
  // A release that does not work at all does not work after a cancel either.
  const blamesCancel = ({ cause }: Sighting): boolean =>
    cause === "cancelled-release" && bugs.some((bug) => BROKEN_RELEASES.includes(bug.cause));
  return sightings.filter((sighting) => !repeatsBug(sighting) && !isVaguer(sighting) && !blamesCancel(sighting));
}
