import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import type { NamedEngine } from "../engines/real/real-engine.js";
import type { Inspection } from "../engines/sim/simulator.js";
import { unsupportedOnDeployment } from "../model/deployment.js";
import { UsageError } from "../model/errors.js";
import type { EngineName, History, Problem, RealEngineName } from "../model/history.js";
import { learnedAt } from "../model/learned.js";
import type { Plan } from "../model/plan.js";
import { SERVICES, type ServiceName, unsupportedOnService } from "../model/service.js";
import type { LockProgram } from "../sandbox/connect-lock.js";
import { REDIS_VERSION } from "../services/redis/model/commands/server.js";
import { isSimulable, type LoadedLock, refuseBrokenLock } from "./loaded-lock.js";
import { untilSettled } from "./settle.js";
import { SimPool, WorkerLost } from "./sim-pool.js";
import { summarise, type TrialSummary } from "./summary.js";

function simulated({ program, declaration: { name } }: LoadedLock): LockProgram {
  if (isSimulable(program)) return program;
  const what = "command" in program ? "is a program of its own" : `runs on ${SERVICES[program.service].title}`;
  throw new UsageError(`${name} ${what}, which the simulator cannot do. Use --engine real or docker.`);
}

/** Runs plans on one engine, several at once. A fault in the lock file rejects with a `UsageError`. */
export interface Runner {
  engine: EngineName;
  /** The name and version of the server that it runs, or models. */
  server: string;
  /** How many plans a call to `survey` should bring, and how many such calls can run at once. */
  batchSize: number;
  parallelism: number;
  run(lock: LoadedLock, plan: Plan): Promise<History>;
  /** In order. It may stop short after a trial with a problem. */
  survey(lock: LoadedLock, plans: Plan[]): Promise<TrialSummary[]>;
  /** Why one of the plan's faults cannot be made on its service or deployment, or by this engine on this platform. */
  cannotRun(plan: Plan): string | undefined;
}

/** Real trials mostly wait, so more run at once than there are cores. */
const REAL_TRIALS_AT_ONCE = 8;

function harnessProblem(error: unknown): Problem {
  if (error instanceof WorkerLost) return { kind: "harness", message: error.message };
  throw error;
}

function lostTrial(plan: Plan, error: unknown): History {
  return { format: 1, engine: "sim", plan, roundTripMs: 0, events: [], endTime: 0, problem: harnessProblem(error) };
}

/** Owns the processes that trials run in. */
export class Lab {
  readonly pool: SimPool;
  private readonly real = new Map<string, Promise<NamedEngine>>();
  private readonly realTrials: LimitFunction;
  private isClosed = false;

  constructor(workers?: number) {
    this.realTrials = pLimit(workers ?? REAL_TRIALS_AT_ONCE);
    this.pool = new SimPool(Math.min(workers ?? Infinity, availableParallelism()));
  }

  async runner(engine: EngineName, service: ServiceName = "redis"): Promise<Runner> {
    const runner = engine === "sim" ? this.simRunner() : await this.realRunner(engine, service);
    return {
      ...runner,
      cannotRun: (plan) =>
        unsupportedOnService(service, plan) ?? unsupportedOnDeployment(plan) ?? runner.cannotRun(plan),
      async run(lock, plan) {
        const history = await runner.run(lock, plan);
        refuseBrokenLock(lock.declaration.name, history.problem);
        return history;
      },
      async survey(lock, plans) {
        const summaries = await runner.survey(lock, plans);
        for (const { problem } of summaries) refuseBrokenLock(lock.declaration.name, problem);
        return summaries;
      },
    };
  }

  inspect(program: LockProgram, plan: Plan): Promise<Inspection> {
    return this.pool
      .ask("inspect", program, plan)
      .catch((error) => ({ history: lostTrial(plan, error), leakedTimers: 0 }));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.pool.close();
    await Promise.all(
      [...this.real.values()].map(async (starting) => (await starting.catch(() => undefined))?.close()),
    );
  }

  private simRunner(): Runner {
    const { pool } = this;
    return {
      engine: "sim",
      server: `Redis ${REDIS_VERSION}`,
      batchSize: 32,
      parallelism: pool.size,
      run: (lock, plan) =>
        pool.ask("run", simulated(lock), plan, lock.learned).catch((error) => lostTrial(plan, error)),
      survey: (lock, plans) =>
        pool
          .ask("survey", simulated(lock), plans, lock.declaration, lock.learned)
          .catch((error) => [{ kinds: [], fired: [], problem: harnessProblem(error) }]),
      cannotRun: () => undefined,
    };
  }

  private async realRunner(name: RealEngineName, service: ServiceName): Promise<Runner> {
    const { startRealEngine } = await import("../engines/real/real-engine.js");
    const { unsupportedFault } = await import("../system/programs.js");
    // Nobody would close this engine, and its processes would keep an interrupted command from ending.
    if (this.isClosed) throw new Error("The lab is closed.");
    const starting = this.real.get(`${name} ${service}`) ?? startRealEngine(name, service);
    this.real.set(`${name} ${service}`, starting);
    const engine = await starting;
    const run = ({ program, declaration, learned }: LoadedLock, plan: Plan): Promise<History> =>
      this.realTrials(() => untilSettled(() => engine.run(program, plan, learnedAt(learned, plan.ttlMs)), declaration));
    return {
      engine: name,
      server: engine.server,
      batchSize: 1,
      parallelism: this.realTrials.concurrency,
      run,
      survey: (lock, plans) =>
        Promise.all(plans.map(async (plan) => summarise(await run(lock, plan), lock.declaration))),
      cannotRun: (plan) => unsupportedFault(name, plan),
    };
  }
}

/** Does the work in a lab of its own, which is closed however the work ends. */
export async function inLab<Value>(workers: number | undefined, work: (lab: Lab) => Promise<Value>): Promise<Value> {
  const lab = new Lab(workers);
  return work(lab).finally(() => lab.close());
}
