import { UsageError } from "../../model/errors.js";
import type { History, RealEngineName } from "../../model/history.js";
import type { Learned } from "../../model/learned.js";
import type { Plan } from "../../model/plan.js";
import type { ServiceName } from "../../model/service.js";
import type { ClientProgram } from "../../sandbox/connect-lock.js";
import { loadDriver } from "../../services/load.js";
import { Processes } from "../../system/processes.js";
import { unfitPlatform } from "../../system/programs.js";
import { SILENCE_LIMITS } from "../../system/silence.js";
import { refuseUnusableTmpdir } from "../../system/tmpdir.js";
import type { Engine } from "../engine.js";
import { WorkerPool } from "./clients/node/worker-pool.js";
import { openDockerSite } from "./docker/docker-site.js";
import { openLocalSite } from "./site/local-site.js";
import { RealTrial } from "./trial.js";
import type { EngineContext } from "./trial-context.js";

export interface NamedEngine extends Engine<ClientProgram> {
  /** The name and version of the servers that it starts. */
  readonly server: string;
}

/** One service's real servers behind a real Toxiproxy, and a process for each client. Trials may run at once. */
export async function startRealEngine(
  engine: RealEngineName = "real",
  service: ServiceName = "redis",
  silenceLimits = SILENCE_LIMITS,
): Promise<NamedEngine> {
  const unfit = unfitPlatform();
  if (unfit) throw new UsageError(unfit);
  const driver = service === "redis" ? undefined : await loadDriver(service);
  refuseUnusableTmpdir();
  const processes = new Processes();
  try {
    const site = await (engine === "docker" ? openDockerSite(service) : openLocalSite(processes, service));
    return new RealEngine(processes, {
      ...site,
      engine,
      service,
      driver,
      silenceLimits,
      workers: new WorkerPool(processes, site.clientsLibfaketime),
    });
  } catch (error) {
    await processes.close();
    throw error;
  }
}

class RealEngine implements NamedEngine {
  private readonly running = new Map<RealTrial, Promise<History>>();
  /** Why no trial can run any more. */
  private failure: Error | undefined;

  constructor(
    private readonly processes: Processes,
    private readonly shared: EngineContext,
  ) {
    void shared.toxiproxy.death.then((error) => this.failAll(error));
  }

  get server(): string {
    return this.shared.server;
  }

  run(program: ClientProgram, plan: Plan, learned?: Learned): Promise<History> {
    const trial = new RealTrial(this.shared, program, plan, learned);
    if (this.failure) trial.fail(this.failure);
    const history = trial.run().finally(() => this.running.delete(trial));
    this.running.set(trial, history);
    return history;
  }

  async close(): Promise<void> {
    this.failAll(new Error("The real engine was closed before the trial ended."));
    await Promise.all([this.processes.close(), this.shared.close()]);
    await Promise.all(this.running.values());
    this.shared.toxiproxy.close();
  }

  private failAll(error: Error): void {
    this.failure ??= error;
    for (const trial of this.running.keys()) trial.fail(error);
  }
}
