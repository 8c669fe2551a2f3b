import { UsageError } from "../../model/errors.js";
import type { History, RealEngineName } from "../../model/history.js";
import type { Learned } from "../../model/learned.js";
import type { Plan } from "../../model/plan.js";
import type { ServiceName } from "../../model/service.js";
import type { ClientProgram } from "../../sandbox/connect-lock.js";
import { loadService } from "../../services/load.js";
import { Processes } from "../../system/processes.js";
import { unfitPlatform } from "../../system/programs.js";
import { SILENCE_LIMITS } from "../../system/silence.js";
import { refuseUnusableTmpdir } from "../../system/tmpdir.js";
import type { Engine } from "../engine.js";
import { clientStarter } from "./clients/start-client.js";
import type { TrialWatcher } from "./clients/trial-client.js";
import { openDockerSite } from "./docker/docker-site.js";
import { openLocalSite } from "./site/local-site.js";
import type { EngineContext } from "./trial.js";
import { RealTrial } from "./trial.js";

export interface NamedEngine extends Engine<ClientProgram> {
  /** The name and version of the servers that it starts. */
  readonly server: string;
  run(
    program: ClientProgram,
    plan: Plan,
    learned?: Learned,
    isTraced?: boolean,
    watcher?: TrialWatcher,
  ): Promise<History>;
}

/** One service's real servers behind a real Toxiproxy, and a process for each client. Trials may run at once. */
export async function startRealEngine(
  engine: RealEngineName = "real",
  service: ServiceName = "redis",
  silenceLimits = SILENCE_LIMITS,
): Promise<NamedEngine> {
  const unfit = unfitPlatform();
  if (unfit) throw new UsageError(unfit);
  const { dockerfile, dialect, requests, nodes } = await loadService(service);
  const startNodes = nodes();
  refuseUnusableTmpdir();
  const processes = new Processes();
  try {
    const site = await (engine === "docker"
      ? openDockerSite(service, dockerfile)
      : openLocalSite(processes, service, engine));
    const startClient = clientStarter(processes, site.clientsLibfaketime);
    return new RealEngine(processes, {
      engine,
      service,
      site,
      dialect,
      requests,
      startNodes,
      startClient,
      silenceLimits,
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
    void shared.site.toxiproxy.death.then((error) => this.failAll(error));
  }

  get server(): string {
    return this.shared.site.server;
  }

  run(
    program: ClientProgram,
    plan: Plan,
    learned?: Learned,
    isTraced?: boolean,
    watcher?: TrialWatcher,
  ): Promise<History> {
    const trial = new RealTrial(this.shared, program, plan, learned, isTraced, watcher);
    if (this.failure) trial.fail(this.failure);
    const history = trial.run().finally(() => this.running.delete(trial));
    this.running.set(trial, history);
    return history;
  }

  async close(): Promise<void> {
    this.failAll(new Error("The real engine was closed before the trial ended."));
    await Promise.all([this.processes.close(), this.shared.site.close()]);
    await Promise.all(this.running.values());
    this.shared.site.toxiproxy.close();
  }

  private failAll(error: Error): void {
    this.failure ??= error;
    for (const trial of this.running.keys()) trial.fail(error);
  }
}
