import { DEFAULT_SEED, SUITE_TTL_MS } from "../../lab/commands/options.js";
import { fittedPlan, type PlanOrReason, scenarioPlan, whyNotOn } from "../../lab/commands/scenario-plans.js";
import type { LockUnderTest } from "../../lab/learn/lock-under-test.js";
import { loadReferenceLocks, loadReferenceScenarios } from "../../lab/loading/catalogue.js";
import { deploymentOf } from "../../lab/model/deployment.js";
import { UsageError } from "../../lab/model/errors.js";
import { isFor, type Scenario } from "../../lab/model/scenario.js";
import type { Lab } from "../../lab/runner/lab.js";
import type { LoadedLock } from "../../lab/runner/loaded-lock.js";
import { whyCannotRun } from "../../lab/runner/runner.js";
import type { RunAnswer, RunRequest } from "../protocol.js";
import { prepareOnSimulator } from "./on-simulator.js";
import { runOf } from "./run-of.js";

/** Runs the reference locks, which it loads and profiles once. A name from a request never reaches the file system. */
export class Playground {
  private readonly testedLocks = new Map<LoadedLock, Promise<LockUnderTest>>();

  private constructor(
    private readonly lab: Lab,
    readonly locks: readonly LoadedLock[],
    readonly scenarios: readonly Scenario[],
  ) {}

  static async load(lab: Lab): Promise<Playground> {
    const [locks, scenarios] = await Promise.all([loadReferenceLocks(lab, ["redis"]), loadReferenceScenarios()]);
    const onRedis = scenarios.filter((scenario) => isFor(scenario, "redis"));
    return new Playground(lab, locks, onRedis);
  }

  lockNamed(name: string): LoadedLock {
    return this.locks.find(({ declaration }) => declaration.name === name) ?? refuse("lock", name);
  }

  async run(request: RunRequest): Promise<RunAnswer> {
    const lock = this.lockNamed(request.lock);
    const tested = await this.prepareLock(lock);
    const plan = this.planFor(request, tested);
    if ("notApplicable" in plan) return plan;
    const notApplicable = whyNotOn(deploymentOf(plan), tested) ?? whyCannotRun(tested, plan);
    if (notApplicable) return { notApplicable };
    return runOf(lock, await tested.runner.run(tested.lock, plan), "scenario" in request ? request.scenario : null);
  }

  /** Profiles one lock at a time, so that a request never waits behind more than one. */
  async warm(): Promise<void> {
    for (const lock of this.locks) await this.prepareLock(lock);
  }

  private planFor(request: RunRequest, usual: LockUnderTest): PlanOrReason {
    const { ttlMs, guard, seed } = request;
    // A reference lock's timing is all in shares of its TTL, so one profile serves every TTL.
    const tested = { ...usual, profile: { ...usual.profile, ttlMs: ttlMs ?? SUITE_TTL_MS, guard } };
    if ("scenario" in request) {
      const scenario = this.scenarios.find(({ name }) => name === request.scenario);
      return scenarioPlan(scenario ?? refuse("scenario", request.scenario), tested, seed ?? DEFAULT_SEED).plan;
    }
    const { plan } = request;
    const profile = { ...tested.profile, ttlMs: ttlMs ?? plan.ttlMs, deployment: deploymentOf(plan) };
    return fittedPlan(plan, { ...tested, profile }, seed ?? plan.seed);
  }

  private prepareLock(lock: LoadedLock): Promise<LockUnderTest> {
    const known = this.testedLocks.get(lock);
    if (known) return known;
    const tested = prepareOnSimulator(this.lab, lock);
    this.testedLocks.set(lock, tested);
    tested.catch(() => this.testedLocks.delete(lock));
    return tested;
  }
}

function refuse(kind: string, name: string): never {
  throw new UsageError(`There is no reference ${kind} named "${name}". Run "locklab list" for the names.`);
}
