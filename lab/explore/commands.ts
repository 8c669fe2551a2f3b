import { DEPLOYMENT_NAMES, type Deployment, deploymentOf } from "../model/deployment.js";
import { UsageError } from "../model/errors.js";
import type { EngineName, RealEngineName } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import type { FailOn, Report, Result } from "../model/report.js";
import { isFor, type Scenario } from "../model/scenario.js";
import { parseOrExplain } from "../model/schemas/parse.js";
import { pastPlanSchema } from "../model/schemas/plan.js";
import type { ServiceName } from "../model/service.js";
import type { Shard } from "../model/shard.js";
import { type LockSource, loadLock, loadReferenceLocks, loadReferenceScenarios, loadScenarios } from "./catalogue.js";
import { confirmFindings } from "./confirm.js";
import { begin, budgetOf, frame } from "./frame.js";
import { isSimulable, type Lab, type Lock, unsupportedByClient } from "./lab.js";
import { measureMargins } from "./margins.js";
import { planBase, profileLock, type Setup } from "./profile.js";
import { Cell, runCells } from "./repeat.js";
import type { Bench, Budget, Progress, Watch } from "./results.js";
import { runSuite } from "./suite.js";

export { DEFAULT_SEED } from "./frame.js";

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
  /** Runs one part of a suite or a search, for `locklab merge` to join with the others. */
  shard?: Shard | undefined;
  /** Follows a suite, a search or a replay. */
  watch?: Watch<Findings> | undefined;
}

/** What a command found, before it is saved or shown. */
export interface Findings
  extends Pick<Report, "command" | "seed" | "scenarios" | "unfinished" | "shard" | "mergedShards"> {
  results: Result[];
  /** The versions of packages, beside those that the results name. */
  versions?: Report["versions"];
}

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
    manned.map(async ({ lock, runner }) => ({
      runner: { ...runner, cannotRun: (plan: Plan) => runner.cannotRun(plan) ?? unsupportedByClient(lock, plan) },
      lock,
      profile: await profileLock(lab, runner, lock, setupFor(lock, ttlOn(runner.engine), options)),
    })),
  );
  options.watch?.signal.throwIfAborted();
  const results = await work(benches);
  // Copies, since confirming goes on marking the findings.
  watch?.follow(async () => structuredClone(results));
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
  const work = (benches: Bench[]): Promise<Result[]> => runSuite(benches, scenarios, budget);
  return { ...head, results: await onBenches(lab, locks, ttlOn, options, work, budget.watch) };
}

export async function test(lab: Lab, source: LockSource, options: Options): Promise<Findings> {
  begin("test", options);
  const [lock, { search }] = await Promise.all([loadLock(lab, source, options.env), import("./search.js")]);
  const { head, budget } = frame("test", [lock], undefined, options);
  const work = (bench: Bench): Promise<Result> => search(bench, budget);
  return { ...head, results: await onBench(lab, lock, options.ttlMs ?? TEST_TTL_MS, options, work, budget.watch) };
}

export async function margins(
  lab: Lab,
  source: LockSource,
  holdMs: number | undefined,
  options: Options,
): Promise<Findings> {
  const lock = await loadLock(lab, source, options.env);
  const budget = budgetOf("margins", options);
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
  const seed = options.seed ?? saved.plan.seed;
  const { head, budget } = frame("replay", [lock], undefined, { ...options, seed, shard: undefined });
  const results = await onBench(
    lab,
    lock,
    options.ttlMs ?? saved.plan.ttlMs,
    { ...options, deployment },
    async (bench) => {
      const cell = new Cell(bench, saved.scenario ?? null, fitted(saved.plan, bench, seed));
      budget.watch?.follow(async () => [cell.result()]);
      await runCells([cell], budget);
      return cell.result();
    },
    budget.watch,
  );
  return { ...head, results };
}

/** The plan for this lock, which may have a TTL of its own or need a replica. Every duration keeps its share of the TTL. */
export function fitted(plan: Plan, { profile }: Bench, seed: number): Plan {
  const scale = profile.ttlMs / plan.ttlMs;
  const scaled: Plan = JSON.parse(JSON.stringify(plan), (key, value) => (/^ms$|Ms$/.test(key) ? value * scale : value));
  const { deployment: _, ...rest } = scaled;
  const whole = { ...rest, ...planBase(profile, seed), waitMs: scaled.waitMs };
  return parseOrExplain(
    pastPlanSchema,
    whole,
    `At a TTL of ${profile.ttlMs} ms the plan is not valid`,
    "Give a shorter --ttl.",
  );
}
