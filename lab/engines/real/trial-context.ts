import type { RealEngineName } from "../../model/history.js";
import type { ServiceName } from "../../model/service.js";
import type { RealServer, ServerMode } from "../../services/contract/server.js";
import type { Driver } from "../../services/sessions/observer.js";
import type { LabClock } from "../../system/lab-clock.js";
import type { Scope } from "../../system/scope.js";
import type { SilenceLimits } from "../../system/silence.js";
import type { Director } from "../director/director.js";
import type { WorkerPool } from "./clients/node/worker-pool.js";
import type { EffectGate } from "./links/effect-gate.js";
import type { Site } from "./site/site.js";
import type { LinkProxy } from "./site/toxiproxy.js";

/** What all the trials of one engine share. */
export interface EngineContext extends Site {
  engine: RealEngineName;
  service: ServiceName;
  /** Absent for Redis. */
  driver: Driver | undefined;
  workers: WorkerPool;
  silenceLimits: SilenceLimits;
}

/** What the parts of one trial share. */
export interface TrialContext extends EngineContext {
  director: Director;
  clock: LabClock;
  gate: EffectGate;
  scope: Scope;
  hasRelays: boolean;
  /** Ends the trial as a failure of the lab or the machine. */
  fail(error: unknown): void;
}

/** A server that ends with the trial. */
export function ownServer(trial: TrialContext, mode: ServerMode, jumpsClock: boolean): Promise<RealServer> {
  return trial.scope.own(() => trial.startServer({ mode, jumpsClock, onDeath: trial.fail }));
}

/** A proxy that ends with the trial. */
export function ownProxy(trial: TrialContext, upstreamPort: number): Promise<LinkProxy> {
  return trial.scope.own(() => trial.toxiproxy.proxyTo(upstreamPort));
}
