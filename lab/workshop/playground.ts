import { loadReferenceLocks, loadReferenceScenarios } from "../explore/catalogue.js";
import { SUITE_TTL_MS } from "../explore/commands.js";
import type { Lab, Lock } from "../explore/lab.js";
import { DEFAULT_SEED } from "../explore/options.js";
import type { Bench } from "../explore/results.js";
import { fitted, type Staged, stage, whyNotOn } from "../explore/staging.js";
import { deploymentOf } from "../model/deployment.js";
import { UsageError } from "../model/errors.js";
import { isFor, type Scenario } from "../model/scenario.js";
import { benchFor } from "./bench-for.js";
import type { RunAnswer, RunRequest } from "./protocol.js";
import { runOf } from "./run-of.js";

/** Runs the reference locks, which it loads and profiles once. A name from a request never reaches the file system. */
export class Playground {
  private readonly benches = new Map<Lock, Promise<Bench>>();

  private constructor(
    private readonly lab: Lab,
    readonly locks: readonly Lock[],
    readonly scenarios: readonly Scenario[],
  ) {}

  static async load(lab: Lab): Promise<Playground> {
    const [locks, scenarios] = await Promise.all([loadReferenceLocks(lab, ["redis"]), loadReferenceScenarios()]);
    return new Playground(
      lab,
      locks,
      scenarios.filter((scenario) => isFor(scenario, "redis")),
    );
  }

  lockNamed(name: string): Lock {
    return this.locks.find(({ declaration }) => declaration.name === name) ?? refuse("lock", name);
  }

  async run(request: RunRequest): Promise<RunAnswer> {
    const lock = this.lockNamed(request.lock);
    const bench = await this.benchOf(lock);
    const staged = this.planFor(request, bench);
    if ("notApplicable" in staged) return staged;
    const plan = { ...staged, ...(request.heed !== undefined && { heed: request.heed }) };
    const notApplicable = whyNotOn(deploymentOf(plan), bench) ?? bench.runner.cannotRun(plan);
    if (notApplicable) return { notApplicable };
    return runOf(lock, await bench.runner.run(bench.lock, plan), "scenario" in request ? request.scenario : null);
  }

  /** Profiles one lock at a time, so that a request never waits behind more than one. */
  async warm(): Promise<void> {
    for (const lock of this.locks) await this.benchOf(lock);
  }

  private planFor(request: RunRequest, usual: Bench): Staged {
    const { ttlMs, guard, seed } = request;
    // A reference lock's timing is all in shares of its TTL, so one profile serves every TTL.
    const bench = { ...usual, profile: { ...usual.profile, ttlMs: ttlMs ?? SUITE_TTL_MS, guard } };
    if ("scenario" in request) {
      const scenario = this.scenarios.find(({ name }) => name === request.scenario);
      return stage(scenario ?? refuse("scenario", request.scenario), bench, seed ?? DEFAULT_SEED).plan;
    }
    const { plan } = request;
    const profile = { ...bench.profile, ttlMs: ttlMs ?? plan.ttlMs, deployment: deploymentOf(plan) };
    return fitted(plan, { ...bench, profile }, seed ?? plan.seed);
  }

  private benchOf(lock: Lock): Promise<Bench> {
    const known = this.benches.get(lock);
    if (known) return known;
    const bench = benchFor(this.lab, lock);
    this.benches.set(lock, bench);
    bench.catch(() => this.benches.delete(lock));
    return bench;
  }
}

function refuse(kind: string, name: string): never {
  throw new UsageError(`There is no reference ${kind} named "${name}". Run "locklab list" for the names.`);
}
