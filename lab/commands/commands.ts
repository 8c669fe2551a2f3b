import type { LockUnderTest } from "../learn/lock-under-test.js";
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
import type { EngineName } from "../model/history.js";
import type { CommandResults, Result } from "../model/report.js";
import { isFor, type Scenario } from "../model/scenario.js";
import type { Lab } from "../runner/lab.js";
import type { LoadedLock } from "../runner/loaded-lock.js";
import { measureMargins } from "../search/margins.js";
import { Cell, runCells } from "./cells.js";
import { engineFor, onLock, onLocks } from "./on-locks.js";
import { confirmingEngine, type Options } from "./options.js";
import { begin, budgetOf, frame } from "./report-head.js";
import { fitted } from "./scenario-plans.js";
import { runSuite } from "./suite.js";

export const SUITE_TTL_MS = 1000;
/** Long enough for a busy machine to keep a scenario's timing. */
export const REAL_SUITE_TTL_MS = 2000;
export const TEST_TTL_MS = 3000;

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
  return [...reference.filter(isWanted), ...given];
}

export async function run(
  lab: Lab,
  scenarioNames: string[],
  sources: LockSource[],
  options: Options,
): Promise<CommandResults> {
  begin("run", options);
  const named = await loadScenarios(scenarioNames);
  const [locks, all] = await Promise.all([
    locksOfSuite(lab, sources, named, options),
    named.length > 0 ? [] : loadReferenceScenarios(),
  ]);
  const scenarios = [
    ...named,
    ...all.filter((scenario) => locks.some(({ program }) => isFor(scenario, program.service))),
  ];
  const { head, budget } = frame("run", locks, scenarios, options);
  const ttlOn = (engine: EngineName): number =>
    options.ttlMs ?? (engine === "sim" && !confirmingEngine(options) ? SUITE_TTL_MS : REAL_SUITE_TTL_MS);
  const work = (testedLocks: LockUnderTest[]): Promise<Result[]> => runSuite(testedLocks, scenarios, budget);
  return { ...head, results: await onLocks(lab, locks, ttlOn, options, work, budget.watch) };
}

export async function test(lab: Lab, source: LockSource, options: Options): Promise<CommandResults> {
  begin("test", options);
  const [lock, { search }] = await Promise.all([loadLock(lab, source, options.env), import("../search/search.js")]);
  if (engineFor(lock, options) === "sim") lab.pool.warmUp();
  const { head, budget } = frame("test", [lock], undefined, options);
  const work = async (tested: LockUnderTest): Promise<Result> => search(await withLongTtl(lab, tested), budget);
  return { ...head, results: await onLock(lab, lock, options.ttlMs ?? TEST_TTL_MS, options, work, budget.watch) };
}

export async function margins(
  lab: Lab,
  source: LockSource,
  holdMs: number | undefined,
  options: Options,
): Promise<CommandResults> {
  const lock = await loadLock(lab, source, options.env);
  const budget = budgetOf("margins", options);
  const results = await onLock(lab, lock, options.ttlMs ?? TEST_TTL_MS, options, (tested) =>
    measureMargins(tested, holdMs ?? Math.round(tested.profile.ttlMs / 10), budget),
  );
  return { command: "margins", seed: budget.seed, results };
}

export async function replay(
  lab: Lab,
  path: string,
  source: LockSource | undefined,
  options: Options,
): Promise<CommandResults> {
  const { envOfSavedPlan, lockOfSavedPlan, readSavedPlan } = await import("../loading/saved-plan.js");
  const saved = await readSavedPlan(path);
  const lock = await loadLock(
    lab,
    source ?? lockOfSavedPlan(saved, path),
    envOfSavedPlan(saved, path, options.env ?? {}),
  );
  const deployment = options.deployment ?? deploymentOf(saved.plan);
  const seed = options.seed ?? saved.plan.seed;
  const { head, budget } = frame("replay", [lock], undefined, { ...options, seed, shard: undefined });
  const results = await onLock(
    lab,
    lock,
    options.ttlMs ?? saved.plan.ttlMs,
    { ...options, deployment },
    async (tested) => {
      const cell = new Cell(tested, saved.scenario ?? null, fitted(saved.plan, tested, seed));
      budget.watch?.follow(async () => [cell.result()]);
      await runCells([cell], budget);
      return cell.result();
    },
    budget.watch,
  );
  return { ...head, results };
}
