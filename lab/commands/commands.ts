import { withLongTtl } from "../learn/long-ttl.js";
import {
  type LockSource,
  loadLock,
  loadReferenceLocks,
  loadReferenceScenarios,
  loadScenarios,
} from "../loading/catalogue.js";
import { deploymentOf } from "../model/deployment.js";
import { UsageError } from "../model/errors.js";
import type { Command, CommandResults } from "../model/report.js";
import { isFor, type Scenario } from "../model/scenario.js";
import type { Lab } from "../runner/lab.js";
import type { LoadedLock } from "../runner/loaded-lock.js";
import { type MarginsQuestion, measureMargins } from "../search/margins.js";
import { Cell, seriesOf } from "./cells.js";
import { Job, type ReportHead } from "./job.js";
import { withDistinctNames } from "./namesakes.js";
import { engineFor, onLocks } from "./on-locks.js";
import {
  confirmingEngine,
  DEFAULT_SEED,
  type Options,
  REAL_SUITE_TTL_MS,
  SUITE_TTL_MS,
  TEST_TTL_MS,
} from "./options.js";
import { fittedPlan } from "./scenario-plans.js";
import { shardRecord } from "./shard-record.js";
import { suiteOf } from "./suite.js";

/** No error quotes a command, so one among several goes by its place. */
function loadOneOf(lab: Lab, source: LockSource, sources: LockSource[], env: Options["env"]): Promise<LoadedLock> {
  const commands: LockSource[] = sources.filter((other) => typeof other !== "string");
  return loadLock(lab, source, env).catch((error) => {
    if (error instanceof UsageError && commands.length > 1 && commands.includes(source))
      throw new UsageError(`--exec number ${commands.indexOf(source) + 1}: ${error.message}`);
    throw error;
  });
}

async function locksOfSuite(
  lab: Lab,
  sources: LockSource[],
  named: Scenario[],
  options: Options,
): Promise<LoadedLock[]> {
  const { env, deployment } = options;
  const implied =
    named.length > 0 ? named.flatMap(({ services = ["redis" as const] }) => services) : ["redis" as const];
  const services = options.services ?? (sources.length > 0 ? [] : implied);
  const [reference, given] = await Promise.all([
    services.length > 0 ? loadReferenceLocks(lab, services, env) : [],
    Promise.all([...new Set(sources)].map((source) => loadOneOf(lab, source, sources, env))),
  ]);
  const isWanted = ({ declaration: { name, deployments } }: LoadedLock): boolean =>
    !sources.includes(name) && (!deployment || deployments.includes(deployment));
  return withDistinctNames([...reference.filter(isWanted), ...given]);
}

function headOf(command: Command, locks: LoadedLock[], options: Options, scenarios?: Scenario[]): ReportHead {
  const { seed = DEFAULT_SEED, shard } = options;
  return {
    command,
    seed,
    scenarios,
    shard: shard && shardRecord(shard, locks, scenarios ?? [], options),
    versions: Object.assign({}, ...locks.map(({ packages }) => packages)),
  };
}

export async function run(
  lab: Lab,
  scenarioNames: string[],
  sources: LockSource[],
  options: Options,
  job = new Job(),
): Promise<CommandResults> {
  job.head = { command: "run", seed: options.seed ?? DEFAULT_SEED };
  const named = await loadScenarios(scenarioNames);
  const [locks, all] = await Promise.all([
    locksOfSuite(lab, sources, named, options),
    named.length > 0 ? [] : loadReferenceScenarios(),
  ]);
  const scenarios = [
    ...named,
    ...all.filter((scenario) => locks.some(({ program }) => isFor(scenario, program.service))),
  ];
  job.head = headOf("run", locks, options, scenarios);
  const results = await onLocks(lab, locks, options, job, {
    ttlOn: (engine) =>
      options.ttlMs ?? (engine === "sim" && !confirmingEngine(options) ? SUITE_TTL_MS : REAL_SUITE_TTL_MS),
    series: (tested, budget) => suiteOf(tested, scenarios, budget),
  });
  return { ...job.head, results };
}

function refuseToKeep({ keepHistory }: Options): void {
  if (!keepHistory) return;
  throw new UsageError(
    "A search runs many plans, so it has no one history to keep. Use --keep-history with replay or run, or keepHistory with checkPlan.",
  );
}

export async function test(lab: Lab, source: LockSource, options: Options, job = new Job()): Promise<CommandResults> {
  refuseToKeep(options);
  job.head = { command: "test", seed: options.seed ?? DEFAULT_SEED };
  const [lock, { searchOf }] = await Promise.all([
    loadLock(lab, source, options.env, true),
    import("../search/search.js"),
  ]);
  if (engineFor(lock, options) === "sim") lab.pool.warmUp();
  job.head = headOf("test", [lock], options);
  const results = await onLocks(lab, [lock], options, job, {
    isSearch: true,
    ttlOn: () => options.ttlMs ?? TEST_TTL_MS,
    series: async ([tested], budget) => searchOf(await withLongTtl(lab, tested), budget),
  });
  const isDefaultSearch = (options.trials ?? options.timeMs) === undefined;
  return { ...job.head, results: results.map((result) => ({ ...result, isDefaultSearch })) };
}

/** A part of it says nothing, so its job has no report before the end. */
export async function margins(
  lab: Lab,
  source: LockSource,
  question: MarginsQuestion,
  options: Options,
  job = new Job(),
): Promise<CommandResults> {
  refuseToKeep(options);
  const lock = await loadLock(lab, source, options.env);
  const results = await onLocks(lab, [lock], options, job, {
    ttlOn: () => options.ttlMs ?? TEST_TTL_MS,
    series: ([tested], budget) => ({
      run: async () => [await measureMargins(lab, tested, question, budget)],
    }),
  });
  return { command: "margins", seed: options.seed ?? DEFAULT_SEED, results };
}

export async function replay(
  lab: Lab,
  path: string,
  source: LockSource | undefined,
  given: Options,
  job = new Job(),
): Promise<CommandResults> {
  const { envOfSavedPlan, lockOfSavedPlan, readSavedPlan } = await import("../loading/saved-plan.js");
  const saved = await readSavedPlan(path);
  const { plan, scenario = null } = saved;
  const lock = await loadLock(
    lab,
    source ?? lockOfSavedPlan(saved, path),
    envOfSavedPlan(saved, path, given.env ?? {}),
  );
  const { seed = plan.seed, deployment = deploymentOf(plan), ttlMs = plan.ttlMs } = given;
  const options = { ...given, seed, deployment, shard: undefined };
  job.head = headOf("replay", [lock], options);
  const results = await onLocks(lab, [lock], options, job, {
    ttlOn: () => ttlMs,
    series([tested], budget) {
      const cell = new Cell(tested, scenario, fittedPlan(plan, tested, seed));
      return seriesOf("replaying", [cell], budget, () => [cell.result()]);
    },
  });
  return { ...job.head, results };
}
