import { DEPLOYMENT_NAMES, type Deployment, deploymentOf } from "../model/deployment.js";
import { UsageError } from "../model/errors.js";
import type { EngineName, RealEngineName } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import type { Command, FailOn, Result } from "../model/report.js";
import { isFor, type Scenario } from "../model/scenario.js";
import type { ServiceName } from "../model/service.js";
import { type LockSource, loadLock, loadReferenceLocks, loadReferenceScenarios, loadScenarios } from "./catalogue.js";
import { confirmFindings } from "./confirm.js";
import { isSimulable, type Lab, type Lock, unsupportedByClient } from "./lab.js";
import { measureMargins } from "./margins.js";
import { planBase, profileLock, type Setup } from "./profile.js";
import { Cell, runCells } from "./repeat.js";
import type { Bench, Budget, Progress } from "./results.js";
import { runSuite } from "./suite.js";

export const DEFAULT_SEED = 42;
export const SUITE_TTL_MS = 1000;
/** Long enough for a busy machine to keep a scenario's timing. */
export const REAL_SUITE_TTL_MS = 2000;
export const TEST_TTL_MS = 3000;

/** What every command that judges takes. */
export interface Options {
  /** Default `sim`, and `real` for a lock that the simulator cannot run. */
  engine?: EngineName | undefined;
  /** Default 42; a replay keeps its plan's. */
  seed?: number | undefined;
  trials?: number | undefined;
  /** Goes on until this much time has passed, or `trials` is reached. */
  timeMs?: number | undefined;
  ttlMs?: number | undefined;
  /** Default: the first that the lock declares. */
  deployment?: Deployment | undefined;
  /** Whose reference locks a suite runs, beside those that are named. Default: Redis's, if none is named. */
  services?: ServiceName[] | undefined;
  /** `version` gives the stock an optimistic version check. */
  guard?: Plan["guard"];
  /** Default: every core, or eight real trials at once. */
  workers?: number | undefined;
  /** More variables for the lock to read. `{url}`, `{host}` and `{port}` stand for the first server's. */
  env?: Record<string, string> | undefined;
  /** Replays each simulated finding on real servers. */
  confirm?: boolean | undefined;
  /** The same, on this engine. */
  confirmOn?: RealEngineName | undefined;
  /** The least blame that fails. Default `bug`; for a replay, `limit`. */
  failOn?: FailOn | undefined;
  /** Gives the listener for one stage of the work. */
  progress?: ((stage: string) => Progress) | undefined;
}

/** What a command found, before it is saved or shown. */
export interface Findings {
  command: Command;
  seed: number;
  results: Result[];
  scenarios?: Scenario[];
}

const budgetOf = ({ seed = DEFAULT_SEED, trials, timeMs, progress }: Options, stage: string): Budget => ({
  seed,
  trials,
  timeMs,
  progress: progress?.(stage),
});

const confirmingEngine = ({ confirm, confirmOn }: Options) => confirmOn ?? (confirm ? "real" : undefined);

const engineFor = ({ program }: Lock, { engine }: Options): EngineName =>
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

/** Profiles the locks, runs the work on them, and confirms what it found if that was asked. */
async function onBenches(
  lab: Lab,
  locks: Lock[],
  ttlOn: (engine: EngineName) => number,
  options: Options,
  work: (benches: Bench[]) => Promise<Result[]>,
): Promise<Result[]> {
  // Started first, so that a missing program is told before the search and not after it.
  const manned = await Promise.all(
    locks.map(async (lock) => ({ lock, runner: await lab.runner(engineFor(lock, options), lock.declaration.service) })),
  );
  const confirmOn = confirmingEngine(options);
  const real =
    confirmOn && manned.some(({ runner }) => runner.engine === "sim") ? await lab.runner(confirmOn) : undefined;
  const benches = await Promise.all(
    manned.map(async ({ lock, runner }) => ({
      runner: { ...runner, cannotRun: (plan: Plan) => runner.cannotRun(plan) ?? unsupportedByClient(lock, plan) },
      lock,
      profile: await profileLock(lab, runner, lock, setupFor(lock, ttlOn(runner.engine), options)),
    })),
  );
  const results = await work(benches);
  const simulated = results.filter(({ engine }) => engine === "sim");
  if (real) await confirmFindings(simulated, locks, real, options.progress?.("confirming"));
  return results;
}

async function onBench(
  lab: Lab,
  lock: Lock,
  ttlMs: number,
  options: Options,
  work: (bench: Bench) => Promise<Result>,
): Promise<Result[]> {
  return onBenches(
    lab,
    [lock],
    () => ttlMs,
    options,
    (benches) => Promise.all(benches.map(work)),
  );
}

async function locksOfSuite(lab: Lab, sources: LockSource[], named: Scenario[], options: Options): Promise<Lock[]> {
  const { env, deployment } = options;
  const implied =
    named.length > 0 ? named.flatMap(({ services = ["redis" as const] }) => services) : ["redis" as const];
  const services = options.services ?? (sources.length > 0 ? [] : implied);
  const [reference, given] = await Promise.all([
    services.length > 0 ? loadReferenceLocks(lab, services, env) : [],
    Promise.all([...new Set(sources)].map((source) => loadLock(lab, source, env))),
  ]);
  const isWanted = ({ declaration: { name, deployments } }: Lock): boolean =>
    !sources.includes(name) && (!deployment || deployments.includes(deployment));
  return [...reference.filter(isWanted), ...given];
}

export async function run(
  lab: Lab,
  scenarioNames: string[],
  sources: LockSource[],
  options: Options,
): Promise<Findings> {
  const named = await loadScenarios(scenarioNames);
  const [locks, all] = await Promise.all([
    locksOfSuite(lab, sources, named, options),
    named.length > 0 ? [] : loadReferenceScenarios(),
  ]);
  const scenarios = [
    ...named,
    ...all.filter((scenario) => locks.some(({ program }) => isFor(scenario, program.service))),
  ];
  const budget = budgetOf(options, "running");
  const ttlOn = (engine: EngineName): number =>
    options.ttlMs ?? (engine === "sim" && !confirmingEngine(options) ? SUITE_TTL_MS : REAL_SUITE_TTL_MS);
  const results = await onBenches(lab, locks, ttlOn, options, (benches) => runSuite(benches, scenarios, budget));
  return { command: "run", seed: budget.seed, results, scenarios };
}

export async function test(lab: Lab, source: LockSource, options: Options): Promise<Findings> {
  const [lock, { search }] = await Promise.all([loadLock(lab, source, options.env), import("./search.js")]);
  const budget = budgetOf(options, "searching");
  const results = await onBench(lab, lock, options.ttlMs ?? TEST_TTL_MS, options, (bench) => search(bench, budget));
  return { command: "test", seed: budget.seed, results };
}

export async function margins(
  lab: Lab,
  source: LockSource,
  holdMs: number | undefined,
  options: Options,
): Promise<Findings> {
  const lock = await loadLock(lab, source, options.env);
  const budget = budgetOf(options, "measuring");
  const results = await onBench(lab, lock, options.ttlMs ?? TEST_TTL_MS, options, (bench) =>
    measureMargins(bench, holdMs ?? Math.round(bench.profile.ttlMs / 10), budget),
  );
  return { command: "margins", seed: budget.seed, results };
}

export async function replay(
  lab: Lab,
  path: string,
  source: LockSource | undefined,
  options: Options,
): Promise<Findings> {
  const { lockOfSavedPlan, readSavedPlan } = await import("./saved-plan.js");
  const saved = await readSavedPlan(path);
  const lock = await loadLock(lab, source ?? lockOfSavedPlan(saved, path), { ...saved.lock.env, ...options.env });
  const deployment = options.deployment ?? deploymentOf(saved.plan);
  const budget = budgetOf({ ...options, seed: options.seed ?? saved.plan.seed }, "replaying");
  const results = await onBench(
    lab,
    lock,
    options.ttlMs ?? saved.plan.ttlMs,
    { ...options, deployment },
    async (bench) => {
      const cell = new Cell(bench, saved.scenario ?? null, fitted(saved.plan, bench, budget.seed));
      await runCells([cell], budget);
      return cell.result();
    },
  );
  return { command: "replay", seed: budget.seed, results };
}

/** The plan for this lock, which may have a TTL of its own or need a replica. Every duration keeps its share of the TTL. */
export function fitted(plan: Plan, { profile }: Bench, seed: number): Plan {
  const scale = profile.ttlMs / plan.ttlMs;
  const scaled: Plan = JSON.parse(JSON.stringify(plan), (key, value) => (/^ms$|Ms$/.test(key) ? value * scale : value));
  const { deployment: _, ...rest } = scaled;
  return { ...rest, ...planBase(profile, seed), waitMs: scaled.waitMs };
}
