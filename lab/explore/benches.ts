import { DEPLOYMENT_NAMES } from "../model/deployment.js";
import { UsageError } from "../model/errors.js";
import type { EngineName } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import type { Result } from "../model/report.js";
import { confirmFindings } from "./confirm.js";
import { isSimulable, type Lab, type Lock, type Runner, unsupportedByClient } from "./lab.js";
import { confirmingEngine, type Options } from "./options.js";
import { profileLock, type Setup } from "./profile.js";
import type { Bench, Budget } from "./results.js";

export const engineFor = ({ program }: Lock, { engine }: Options): EngineName =>
  engine ?? (isSimulable(program) ? "sim" : "real");

export function setupFor({ declaration: { name, deployments }, exec }: Lock, ttlMs: number, options: Options): Setup {
  const deployment = options.deployment ?? deployments[0] ?? "standalone";
  if (exec !== undefined && deployment !== "standalone") {
    throw new UsageError(
      `${name} cannot be tried on ${DEPLOYMENT_NAMES[deployment]}: it would be told the servers' own addresses, and the lab can redirect only a lock file's connections. Use standalone.`,
    );
  }
  if (deployments.includes(deployment)) return { ttlMs, deployment, guard: options.guard };
  throw new UsageError(
    `${name} does not say that it connects to ${DEPLOYMENT_NAMES[deployment]}. Add "${deployment}" to its deployments, or choose another lock.`,
  );
}

/** Learns a lock, and makes it ready to run on one engine. */
export async function benchOf(lab: Lab, runner: Runner, lock: Lock, setup: Setup): Promise<Bench> {
  const profile = await profileLock(lab, runner, lock, setup);
  return {
    runner: { ...runner, cannotRun: (plan: Plan) => runner.cannotRun(plan) ?? unsupportedByClient(lock, plan) },
    lock: { ...lock, learned: profile.learned && [profile.learned] },
    profile,
  };
}

/** Profiles the locks, runs the work on them, and confirms what it found if that was asked. */
export async function onBenches(
  lab: Lab,
  locks: Lock[],
  ttlOn: (engine: EngineName) => number,
  options: Options,
  work: (benches: Bench[]) => Promise<Result[]>,
  watch?: Budget["watch"],
): Promise<Result[]> {
  options.watch?.signal.throwIfAborted();
  // Started first, so that a missing program is told before the search and not after it.
  const manned = await Promise.all(
    locks.map(async (lock) => ({ lock, runner: await lab.runner(engineFor(lock, options), lock.declaration.service) })),
  );
  options.watch?.signal.throwIfAborted();
  const confirmOn = confirmingEngine(options);
  const real =
    confirmOn && manned.some(({ runner }) => runner.engine === "sim") ? await lab.runner(confirmOn) : undefined;
  const benches = await Promise.all(
    manned.map(({ lock, runner }) => benchOf(lab, runner, lock, setupFor(lock, ttlOn(runner.engine), options))),
  );
  options.watch?.signal.throwIfAborted();
  const results = await work(benches);
  // Copies, since confirming goes on marking the findings.
  watch?.follow(async () => structuredClone(results));
  const simulated = results.filter(({ engine }) => engine === "sim");
  if (real) await confirmFindings(simulated, locks, real, options.progress?.("confirming"));
  return results;
}

export async function onBench(
  lab: Lab,
  lock: Lock,
  ttlMs: number,
  options: Options,
  work: (bench: Bench) => Promise<Result>,
  watch?: Budget["watch"],
): Promise<Result[]> {
  return onBenches(
    lab,
    [lock],
    () => ttlMs,
    options,
    (benches) => Promise.all(benches.map(work)),
    watch,
  );
}
