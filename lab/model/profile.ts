import type { Deployment } from "./deployment.js";
import type { Problem } from "./history.js";
import type { Learned } from "./learned.js";
import type { Plan } from "./plan.js";
import type { Traits } from "./scenario.js";
import type { Timeouts } from "./timeouts.js";
import type { OfWorkload } from "./workload.js";

/** What all of a command's plans have in common. */
export interface Setup extends OfWorkload {
  ttlMs: number;
  deployment: Deployment;
  guard?: Plan["guard"];
  /** Only a search needs the client's timeouts, which take seconds to learn on real servers. */
  isSearch?: boolean | undefined;
}

/** What a lock lets its holder rely on. */
export interface Promises {
  /** It passes its holder a signal or `isValid`. */
  tellsOfLoss: boolean;
  renews: boolean;
  token: boolean;
  sequencer: boolean;
  survives: string[];
}

/** What calm runs show of a lock, which plans are then fitted to. */
export interface Profile extends Traits, Setup {
  /** Whether `ttlMs` is the lock's own, since it ignores the one that it is given. */
  isTtlFixed: boolean;
  /** Absent if it is hopeless, or its client crashes before anyone has the lock. */
  learned?: Learned | undefined;
  timeouts?: Timeouts | undefined;
  promises: Promises;
  notes: string[];
  /** What its calls threw in calm runs. */
  errors: string[];
  /** A command of its calm runs that the server could make no sense of. */
  broken?: string | undefined;
  /** The commands of one long hold with a waiter: a measure of what a trial costs. */
  contendedCommands: number;
  /** Why no trial of this lock can mean anything. */
  hopeless?: string | undefined;
  /** The kind of problem behind that, unless it is the lock's own doing. */
  problem?: Problem["kind"] | undefined;
  /** After how much work it stops renewing, where a calm hold showed that. */
  capMs?: number | undefined;
}

/** What every plan for this lock starts from. */
export function planBase(
  { ttlMs, deployment, guard, workload, needsReplicas }: Setup & Pick<Profile, "needsReplicas">,
  seed: number,
): Omit<Plan, "clients" | "faults"> {
  const servers = deployment === "standalone" ? needsReplicas && { replicas: true } : { deployment };
  return { seed, ttlMs, waitMs: 3 * ttlMs, ...servers, ...(guard && { guard }), ...(workload && { workload }) };
}

/** A measure of how long one of its trials takes to simulate. */
export const trialCost = ({ contendedCommands, nodes }: Profile): number => contendedCommands + 40 * nodes;

/** So many TTLs, in whole ms. */
export const ttlOf =
  ({ ttlMs }: Pick<Profile, "ttlMs">) =>
  (times: number): number =>
    Math.sign(times) * Math.max(1, Math.round(Math.abs(times) * ttlMs));

/** A second, much longer TTL, as production has. A part of a search runs there. */
export interface LongTtl {
  profile: Profile;
  /** One calm hold, on real servers; a long one too, where a trial costs much more than usual; or every kind of plan. */
  breadth: "one" | "calm" | "all";
}

export const LONG_HOLD_TTLS = 2.5;
