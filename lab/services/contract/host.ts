import type { Direction } from "../../model/effects.js";
import type { Server } from "../../model/lock.js";
import type { ServiceName } from "../../model/service.js";
import type { LabClock } from "../../system/lab-clock.js";
import type { Resource, Scope } from "../../system/scope.js";
import type { RealServer, StartServer } from "./server.js";

/** A proxy to one port, which can make network faults. */
export interface FaultProxy extends Resource {
  readonly address: Server;
  setLatency(direction: Direction, ms: number): Promise<void>;
  setRefusing(on: boolean): Promise<void>;
  /** Closes its connections, drops what they held, and hangs up on new ones for good. */
  sever(): Promise<void>;
}

/** A loopback port that leads to a port on the other side. */
export interface ForwardedPort extends Resource {
  readonly port: number;
}

/** Joins the lab's loopback, which has the clients and taps, to the site's, which has the proxies and the servers. */
export interface PortForwarding {
  fromLab(sitePort: number): Promise<ForwardedPort>;
  fromSite(labPort: number): Promise<ForwardedPort>;
}

/** What a trial gives its service. All that it starts ends with the trial. */
export interface ServiceHost<Mode = unknown> {
  service: ServiceName;
  clock: LabClock;
  scope: Scope;
  forwarding: PortForwarding;
  startServer(mode: Mode, jumpsClock: boolean): Promise<RealServer>;
  /** Unlike the rest, such a server ends only when it is disposed of, or with the engine. */
  startLastingServer: StartServer;
  startProxy(sitePort: number): Promise<FaultProxy>;
  /** Tells the history of keys that went with a session. */
  noteLapse(time: number, node: number, keys: string[]): void;
  /** Ends the trial as a failure of the lab or the machine. */
  fail(error: unknown): void;
}
