import type { Inspection } from "../engines/sim/simulator.js";
import { UsageError } from "../model/errors.js";
import type { History, Problem } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import { SERVICES } from "../model/service.js";
import type { LockProgram } from "../sandbox/connect-lock.js";
import { REDIS_VERSION } from "../services/redis/model/version.js";
import { requests } from "../services/redis/requests.js";
import { withTrace } from "../source/traced-history.js";
import { isSimulable, type LoadedLock, refuseBrokenLock } from "./loaded-lock.js";
import type { Runner } from "./runner.js";
import { type SimPool, WorkerLost } from "./sim-pool.js";
import type { TrialSummary } from "./summary.js";

function programOf({ program, declaration: { name } }: LoadedLock): LockProgram {
  if (isSimulable(program)) return program;
  const what = "command" in program ? "is a program of its own" : `runs on ${SERVICES[program.service].title}`;
  throw new UsageError(`${name} ${what}, which the simulator cannot do. Use --engine real or docker.`);
}

function harnessProblem(error: unknown): Problem {
  if (error instanceof WorkerLost) return { kind: "harness", message: error.message };
  throw error;
}

function lostTrial(plan: Plan, error: unknown): History {
  return { format: 1, engine: "sim", plan, roundTripMs: 0, events: [], endTime: 0, problem: harnessProblem(error) };
}

export class SimRunner implements Runner {
  readonly engine = "sim";
  readonly server = `Redis ${REDIS_VERSION}`;
  readonly batchSize = 32;
  readonly parallelism: number;

  constructor(private readonly pool: SimPool) {
    this.parallelism = pool.size;
  }

  async run(lock: LoadedLock, plan: Plan): Promise<History> {
    const asked = this.pool.ask("run", programOf(lock), plan, lock.learned);
    return refuseBrokenLock(lock, await asked.catch((error) => lostTrial(plan, error)));
  }

  async trace(lock: LoadedLock, plan: Plan): Promise<History> {
    const program = programOf(lock);
    const { history, notes } = await this.pool
      .ask("trace", program, plan, lock.learned)
      .catch((error) => ({ history: lostTrial(plan, error), notes: [] }));
    return withTrace(refuseBrokenLock(lock, history), notes, program.bundle, requests);
  }

  async summarise(lock: LoadedLock, plans: Plan[]): Promise<TrialSummary[]> {
    const summaries: TrialSummary[] = await this.pool
      .ask("summarise", programOf(lock), plans, lock.declaration, lock.learned)
      .catch((error) => [{ kinds: [], fired: [], problem: harnessProblem(error) }]);
    return summaries.map((summary) => refuseBrokenLock(lock, summary));
  }

  /** Runs a plan, and sees too what the lock prints and leaves running. */
  async inspect(lock: LoadedLock, plan: Plan): Promise<Inspection> {
    const inspection = await this.pool
      .ask("inspect", programOf(lock), plan)
      .catch((error) => ({ history: lostTrial(plan, error), leakedTimers: 0 }));
    refuseBrokenLock(lock, inspection.history);
    return inspection;
  }
}
