import { holdsOf } from "../checks/claims.js";
import { whyNeverHeld } from "../checks/doubts.js";
import { Trial } from "../checks/trial.js";
import type { Deployment } from "../model/deployment.js";
import { UsageError } from "../model/errors.js";
import { majorityOf } from "../model/lock.js";
import { range } from "../model/numbers.js";
import { type ClientPlan, clientName, type Plan } from "../model/plan.js";
import type { Traits } from "../model/scenario.js";
import { hasFault, OTHER_SERVICES, SERVICES, SHORTEST_SESSION_MS } from "../model/service.js";
import { after, client } from "../model/verbs.js";
import { count, duration, shortened } from "../model/words.js";
import { isSimulable, type Lab, type Lock, type Runner, refuseBrokenLock } from "./lab.js";
import { commandsOf, trafficOf } from "./traffic.js";

/** What all of a command's plans have in common. */
export interface Setup {
  ttlMs: number;
  deployment: Deployment;
  guard?: Plan["guard"];
}

/** What calm runs show of a lock, which plans are then fitted to. */
export interface Profile extends Traits, Setup {
  /** Whether `ttlMs` is the lock's own, since it ignores the one that it is given. */
  isTtlFixed: boolean;
  claims: string;
  notes: string[];
  /** The commands of one long hold with a waiter: a measure of what a trial costs. */
  contendedCommands: number;
  /** Why no trial of this lock can mean anything. */
  hopeless?: string | undefined;
}

export const LONG_HOLD_TTLS = 2.5;

/** What every plan for this lock starts from. */
export function planBase(
  { ttlMs, deployment, guard, needsReplicas }: Setup & Pick<Profile, "needsReplicas">,
  seed: number,
): Omit<Plan, "clients" | "faults"> {
  const servers = deployment === "standalone" ? needsReplicas && { replicas: true } : { deployment };
  return { seed, ttlMs, waitMs: 3 * ttlMs, ...servers, ...(guard && { guard }) };
}

/** So many TTLs, in whole ms. */
export const ttlOf =
  ({ ttlMs }: Pick<Profile, "ttlMs">) =>
  (times: number): number =>
    Math.sign(times) * Math.max(1, Math.round(Math.abs(times) * ttlMs));

/** The simulator does it in no time. A lock that it cannot run is profiled on the engine that was asked for. */
export async function profileLock(lab: Lab, runner: Runner, lock: Lock, asked: Setup): Promise<Profile> {
  const { program } = lock;
  const { service, nodes, permits, renews, multi } = lock.declaration;
  const { title, sessionsEndBy } = SERVICES[service];
  if (sessionsEndBy === "silence" && asked.ttlMs < SHORTEST_SESSION_MS)
    throw new UsageError(`A TTL on ${title} must be at least ${duration(SHORTEST_SESSION_MS)}. Give a longer --ttl.`);
  // A lock may wait for a replica. Three members of a consensus would only cost more.
  const calmPlan = (setup: Setup, clients: ClientPlan[]): Plan => ({
    ...planBase({ ...setup, needsReplicas: hasFault(service, "failover") }, 1),
    clients,
    faults: [],
  });
  const alone = (setup: Setup): Plan => calmPlan(setup, [client("A", { holdMs: 1 })]);
  const inspection = isSimulable(program) ? await lab.pool.ask("inspect", program, alone(asked)) : undefined;
  refuseBrokenLock(lock.declaration.name, inspection?.history.problem);
  const needsReal = !inspection || (inspection.history.problem !== undefined && runner.engine !== "sim");
  const calm = needsReal ? runner : await lab.runner("sim");
  let lost: string | undefined;
  const trialOf = async (plan: Plan): Promise<Trial> => {
    const history = await calm.run(lock, plan);
    if (history.problem?.kind === "harness") lost ??= history.problem.message;
    return new Trial(history, lock.declaration);
  };
  const first = needsReal ? await trialOf(alone(asked)) : new Trial(inspection.history, lock.declaration);
  // A crash is a finding, even where it comes before anyone has the lock.
  const hasCrashed = first.history.events.some(({ type }) => type === "crash");
  const hopeless =
    first.history.problem?.message ?? (hasCrashed ? undefined : (whyNeverHeld(first) ?? whyOutOfReach(lock, first)));

  const ownTtlMs = hopeless ? undefined : await fixedTtl(first, (ttlMs) => trialOf(alone({ ...asked, ttlMs })));
  const ttlMs = ownTtlMs ?? asked.ttlMs;
  const holders = range(permits).map((index) => client(clientName(index), { holdMs: LONG_HOLD_TTLS * ttlMs }));
  const waiter = client(clientName(holders.length), { start: after("A", "read"), holdMs: 1 });
  const long = hopeless ? first : await trialOf(calmPlan({ ...asked, ttlMs }, [...holders, waiter]));

  const isRenewing = long.marks.some(
    ({ writer, renewals }) => writer === "A" && (renewals.at(-1) ?? 0) - (renewals[0] ?? 0) > ttlMs / 2,
  );
  const notes = [
    ownTtlMs !== undefined &&
      `Its lease is ${duration(ownTtlMs)} whatever TTL it is given, so the plans are scaled to that.`,
    Number.isFinite(leaseMs(first)) &&
      leaseMs(first) > 1.5 * ttlMs &&
      `Its lease lasts ${duration(leaseMs(first))} for a TTL of ${duration(ttlMs)}. Faults are sized by the TTL, so fewer of them outlast it.`,
    isRenewing &&
      !renews &&
      "It renews its lease without saying so. Declare `renews: true`, and the lab holds it to that.",
    "command" in program && (program.fixedClock ?? false),
    inspection?.output !== undefined &&
      `It prints to the console, which the lab hides. Its first line: "${shortened(inspection.output.trim(), 80)}"`,
    inspection !== undefined &&
      inspection.leakedTimers > 0 &&
      !hopeless &&
      `It leaves ${count(inspection.leakedTimers, "timer")} running after close(), which would keep a process alive.`,
  ].filter((note) => note !== false);
  return {
    ...asked,
    isTtlFixed: ownTtlMs !== undefined,
    service,
    sessionsEndBy,
    nodes,
    permits,
    multi,
    minority: range(nodes).slice(majorityOf(nodes)),
    ...trafficOf(first, long),
    ttlMs,
    claims: claimsOf(first),
    notes,
    hopeless: hopeless === undefined ? lost : hopeless + serviceHint(lock),
  };
}

/** Nothing stops a program of its own from dialling other servers, which no fault would touch. */
function whyOutOfReach({ exec }: Lock, { history }: Trial): string | undefined {
  if (exec === undefined || commandsOf(history).length > 0) return undefined;
  return 'It took the lock without a command to any server of the lab. It must use those in the "connect" line.';
}

/** Redis is the default, so a lock on another service may have forgotten to say so. */
function serviceHint({ declaration, packages }: Lock): string {
  const meant = OTHER_SERVICES.find((service) => SERVICES[service].client in packages);
  if (!meant || declaration.service !== "redis") return "";
  return ` If it is a lock on ${SERVICES[meant].title}, declare \`service: "${meant}"\` instead.`;
}

function leaseMs(trial: Trial): number {
  return Math.min(...(holdsOf(trial)[0]?.grant.marks ?? []).map(({ lease }) => lease?.ms ?? Infinity));
}

/** The lease of a lock that takes the same one whatever TTL it is given. */
async function fixedTtl(first: Trial, trialAt: (ttlMs: number) => Promise<Trial>): Promise<number | undefined> {
  const lease = leaseMs(first);
  const isNear = (ms: number): boolean => Math.abs(lease - ms) <= 2 + ms / 100;
  if (lease === Infinity || isNear(first.ttlMs)) return undefined;
  // A whole second more, so that a lock that rounds to seconds gives itself away too.
  const other = leaseMs(await trialAt(2 * first.ttlMs + 1000));
  return isNear(other) ? Math.max(20, Math.round(lease / 10) * 10) : undefined;
}

export function claimsOf({ stays: [stay], lock }: Trial): string {
  const lease = stay?.enter.signs
    ? "tells its holder when the lock is lost"
    : `${lock.renews ? "renews its lease, and " : ""}gives no sign of loss`;
  const token = stay?.enter.token === undefined ? [] : ["gives a fencing token"];
  const sequencer = stay?.enter.sequencer ? ["gives a sequencer"] : [];
  return [lease, ...token, ...sequencer, ...lock.survives.map((fault) => `survives ${fault}`)].join("; ");
}
