import pLimit from "p-limit";
import { checksDuringWork } from "../explain/cures.js";
import { promisesOf } from "../explain/promises.js";
import { calmErrorsIn, whyBroken, whyNeverDone, whyNeverHeld } from "../judge/doubts.js";
import { notesOnShortenedDelay } from "../judge/shortened-delay.js";
import { UsageError } from "../model/errors.js";
import { majorityOf } from "../model/lock.js";
import { range } from "../model/numbers.js";
import type { Plan } from "../model/plan.js";
import { type Profile, planBase, type Setup } from "../model/profile.js";
import { hasFault, OTHER_SERVICES, SERVICES, SHORTEST_SESSION_MS } from "../model/service.js";
import { count, duration, shortened } from "../model/words.js";
import type { Lab } from "../runner/lab.js";
import { isSimulable, type LoadedLock } from "../runner/loaded-lock.js";
import type { Runner } from "../runner/runner.js";
import type { Trial } from "../trial/trial.js";
import { type ExperimentPlan, type LockOnEngine, NotLearned, trialOf } from "./experiment.js";
import { learn, takingTurns } from "./learn.js";
import { learnTimeouts } from "./timeouts.js";
import { trafficOf } from "./traffic.js";

/** The simulator does it in no time. A lock that it cannot run is learned on the engine that was asked for. */
export async function profileLock(
  lab: Lab,
  runner: Runner,
  lock: LoadedLock,
  asked: Setup,
  keepsTtl = false,
): Promise<Profile> {
  const { program, declaration } = lock;
  const { service, nodes, permits, multi } = declaration;
  const { title, sessionsEndBy } = SERVICES[service];
  if (sessionsEndBy === "silence" && asked.ttlMs < SHORTEST_SESSION_MS)
    throw new UsageError(`A TTL on ${title} must be at least ${duration(SHORTEST_SESSION_MS)}. Give a longer --ttl.`);
  let seed = 0;
  // A lock may wait for a replica. Three members of a consensus would only cost more.
  const planOf = ({ ttlMs = asked.ttlMs, ...experiment }: ExperimentPlan): Plan => ({
    ...planBase({ ...asked, ttlMs, needsReplicas: hasFault(service, "failover") }, ++seed),
    faults: [],
    ...experiment,
  });
  const turns = (isSimulated: boolean): ExperimentPlan => takingTurns(permits, asked.ttlMs, isSimulated);
  const inspection = isSimulable(program) ? await lab.simulator.inspect(lock, planOf(turns(true))) : undefined;
  const needsReal = !inspection || (inspection.history.problem !== undefined && runner.engine !== "sim");
  const calm = needsReal ? runner : lab.simulator;
  // A simulated experiment is over long before another worker has started.
  const limit = pLimit(needsReal ? Infinity : lab.pool.started);
  const target: LockOnEngine = {
    lock: declaration,
    ttlMs: asked.ttlMs,
    keepsTtl,
    isSimulated: !needsReal,
    run: (experiment) => limit((plan) => calm.run(lock, plan), planOf(experiment)),
  };
  // It takes longest, so it runs beside all the rest.
  const timing = asked.isSearch ? learnTimeouts(target, runner.engine) : undefined;
  timing?.catch(() => {});
  if (asked.isSearch) runner.prepareSearch?.(lock, planOf({ clients: [] }));
  const first = trialOf(needsReal ? await target.run(turns(false)) : inspection.history, target);
  // A crash is a finding, even where it comes before anyone has the lock.
  let { problem } = first.history;
  const useless = problem || first.crashes.length > 0 ? undefined : whyUseless(lock, first);
  const result =
    problem || useless || first.stays.length === 0
      ? undefined
      : await learn(target, first).catch((error) => {
          if (!(error instanceof NotLearned)) throw error;
          problem = error.problem;
        });
  const why = problem?.message ?? useless;
  const hopeless = why && why + (first.stays.length === 0 ? serviceHint(lock) : "");
  const { learned, isTtlFixed = false, long = first } = result ?? {};
  const { ttlMs, leaseMs } = learned ?? { ...asked, leaseMs: null };

  const { timeouts, notes: onTimeouts = [] } = (learned && (await timing)) ?? {};
  const isClosed = first.calls.every(({ returned }) => returned);
  const notes = [
    ...onTimeouts,
    isTtlFixed && `Its lease is ${duration(ttlMs)} whatever TTL it is given, so the plans are scaled to that.`,
    leaseMs !== null &&
      leaseMs > 1.5 * ttlMs &&
      `Its lease lasts ${duration(leaseMs)} for a TTL of ${duration(ttlMs)}. Faults are sized by the TTL, so fewer of them outlast it.`,
    learned?.renews === false &&
      !declaration.renews &&
      checksDuringWork(trialOf(long.history, target, learned)) &&
      "During its work it sends commands on its lock that renew nothing. If they are meant to, declare `renews: true`.",
    "command" in program && (program.fixedClock ?? false),
    inspection?.wentWithout !== undefined &&
      `It tried to run ${inspection.wentWithout} before it had connected, which the lab made fail.`,
    inspection?.output !== undefined &&
      `It prints to the console, which the lab hides. Its first line: "${shortened(inspection.output.trim(), 80)}"`,
    inspection !== undefined &&
      inspection.leakedTimers > 0 &&
      !hopeless &&
      isClosed &&
      `It leaves ${count(inspection.leakedTimers, "timer")} running after close(), which would keep a process alive.`,
    ...notesOnShortenedDelay([first.history, long.history]),
  ].filter((note) => note !== false);
  const read = trialOf(first.history, target, learned);
  return {
    ...asked,
    isTtlFixed,
    service,
    sessionsEndBy,
    nodes,
    permits,
    multi,
    minority: range(nodes).slice(majorityOf(nodes)),
    ...trafficOf(read, long),
    ttlMs,
    learned,
    timeouts,
    promises: promisesOf(read),
    notes,
    errors: [first, long].flatMap(calmErrorsIn),
    broken: whyBroken(first) ?? whyBroken(long),
    hopeless,
    problem: problem?.kind,
    capMs: result?.capMs,
  };
}

function whyUseless(lock: LoadedLock, turns: Trial): string | undefined {
  const why = whyNeverHeld(turns) ?? whyOutOfReach(lock, turns) ?? whyNeverDone(turns);
  return why && [why, whyBroken(turns)].filter(Boolean).join(" ");
}

/** Nothing stops a program of its own from dialling other servers, which no fault would touch. */
function whyOutOfReach({ exec }: LoadedLock, { commands }: Trial): string | undefined {
  if (exec === undefined || commands.length > 0) return undefined;
  return 'It took the lock without a command to any server of the lab. It must use those in the "connect" line.';
}

/** Redis is the default, so a lock on another service may have forgotten to say so. */
function serviceHint({ declaration, packages }: LoadedLock): string {
  const meant = OTHER_SERVICES.find((service) => SERVICES[service].client in packages);
  if (!meant || declaration.service !== "redis") return "";
  return ` If it is a lock on ${SERVICES[meant].title}, declare \`service: "${meant}"\` instead.`;
}
