import type { LockUnderTest } from "../learn/lock-under-test.js";
import { prepareLock } from "../learn/lock-under-test.js";
import { DEPLOYMENT_NAMES } from "../model/deployment.js";
import { UsageError } from "../model/errors.js";
import type { EngineName } from "../model/history.js";
import type { Setup } from "../model/profile.js";
import type { Result } from "../model/report.js";
import type { Lab } from "../runner/lab.js";
import { isSimulable, type LoadedLock } from "../runner/loaded-lock.js";
import type { Budget, TrialSeries } from "../search/budget.js";
import { confirmFindings } from "./confirm.js";
import type { Job } from "./job.js";
import { confirmingEngine, DEFAULT_SEED, type Options } from "./options.js";

export const engineFor = ({ program }: LoadedLock, { engine }: Options): EngineName =>
  engine ?? (isSimulable(program) ? "sim" : "real");

export function setupFor(
  { declaration: { name, deployments }, exec }: LoadedLock,
  ttlMs: number,
  options: Options,
): Setup {
  const deployment = options.deployment ?? deployments[0] ?? "standalone";
  if (deployments.includes(deployment)) return { ttlMs, deployment, guard: options.guard };
  const where = exec === undefined ? "its deployments" : 'the "deployments" of its first line';
  throw new UsageError(
    `${name} does not say that it connects to ${DEPLOYMENT_NAMES[deployment]}. Add "${deployment}" to ${where}, or choose another lock.`,
  );
}

/** What a command does with its locks once they are learned. */
interface Steps {
  isSearch?: true;
  ttlOn(engine: EngineName): number;
  series(tested: [LockUnderTest, ...LockUnderTest[]], budget: Budget): TrialSeries | Promise<TrialSeries>;
}

/** Learns the locks, runs their trials, and confirms what those found if that was asked. */
export async function onLocks(
  lab: Lab,
  locks: LoadedLock[],
  options: Options,
  job: Job,
  steps: Steps,
): Promise<Result[]> {
  const { signal, isSoak } = job;
  signal.throwIfAborted();
  // Started first, so that a missing program is told before the search and not after it.
  const started = await Promise.all(
    locks.map(async (lock) => ({ lock, runner: await lab.runner(engineFor(lock, options), lock.declaration.service) })),
  );
  signal.throwIfAborted();
  const confirmOn = confirmingEngine(options);
  const real =
    confirmOn && started.some(({ runner }) => runner.engine === "sim") ? await lab.runner(confirmOn) : undefined;
  const tested = await Promise.all(
    started.map(({ lock, runner }) =>
      prepareLock(lab, runner, lock, {
        ...setupFor(lock, steps.ttlOn(runner.engine), options),
        isSearch: steps.isSearch,
      }),
    ),
  );
  signal.throwIfAborted();
  const { seed = DEFAULT_SEED, trials, timeMs, shard, keepHistory } = options;
  const budget = { seed, trials, timeMs, shard, keepHistory, isSoak, signal, events: job };
  const results = await job.run(await steps.series(tested as [LockUnderTest], budget));
  const simulated = results.filter(({ engine }) => engine === "sim");
  if (real) await confirmFindings(simulated, locks, real, job);
  return results;
}
