import { availableParallelism } from "node:os";
import type { NamedEngine } from "../engines/real/real-engine.js";
import { UsageError } from "../model/errors.js";
import type { EngineName } from "../model/history.js";
import type { ServiceName } from "../model/service.js";
import { Admission } from "./admission.js";
import type { Runner } from "./runner.js";
import { SimPool } from "./sim-pool.js";
import { SimRunner } from "./sim-runner.js";

/** Where other work fills the cores, as a test runner's files do, each further worker only costs its own warming up. */
function defaultSimWorkers(): number {
  const given = process.env.LOCKLAB_SIM_WORKERS;
  if (!given) return Infinity;
  if (/^[1-9]\d*$/.test(given)) return Number(given);
  throw new UsageError(`LOCKLAB_SIM_WORKERS is ${JSON.stringify(given)}. Give a whole number from 1 up.`);
}

/** Owns the processes that trials run in. */
export class Lab {
  readonly pool: SimPool;
  readonly simulator: SimRunner;
  private readonly real = new Map<string, Promise<NamedEngine>>();
  private readonly realTrials: Admission;
  private isClosed = false;

  constructor(workers?: number) {
    this.realTrials = new Admission(workers);
    this.pool = new SimPool(Math.min(workers ?? defaultSimWorkers(), availableParallelism()));
    this.simulator = new SimRunner(this.pool);
  }

  async runner(engine: EngineName, service: ServiceName = "redis"): Promise<Runner> {
    if (engine === "sim") return this.simulator;
    const { startRealEngine } = await import("../engines/real/real-engine.js");
    const { realRunner } = await import("./real-runner.js");
    // Nobody would close this engine, and its processes would keep an interrupted command from ending.
    if (this.isClosed) throw new Error("The lab is closed.");
    const starting = this.real.get(`${engine} ${service}`) ?? startRealEngine(engine, service);
    this.real.set(`${engine} ${service}`, starting);
    return realRunner(engine, await starting, this.realTrials);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.pool.close();
    this.realTrials.close();
    await Promise.all(
      [...this.real.values()].map(async (starting) => (await starting.catch(() => undefined))?.close()),
    );
  }
}

/** Does the work in a lab of its own, which is closed however the work ends. */
export async function inLab<Value>(workers: number | undefined, work: (lab: Lab) => Promise<Value>): Promise<Value> {
  const lab = new Lab(workers);
  return work(lab).finally(() => lab.close());
}
