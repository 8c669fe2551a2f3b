import type { Deployment } from "./deployment.js";
import type { DesignFaultKind } from "./fault-kinds.js";
import type { CheckName, Expectation } from "./finding.js";
import type { ServiceName } from "./service.js";

export interface Server {
  host: string;
  port: number;
}

export interface LockContext {
  deployment: Deployment;
  /** What to ask the Sentinels for. */
  masterName: string;
  /** One for each node; or the Sentinels, or a cluster's members. The lab stops any connection to a stranger. */
  servers: [Server, ...Server[]];
  ttlMs: number;
  waitMs: number;
}

/** A key, and the value that the lock service has under it for just as long as this holder has the lock. */
export interface Sequencer {
  key: string;
  value: string;
}

/** What a lock tells the code that it protects. The more it tells, the more the lab can hold it to. */
export interface Lease {
  /** A fencing token: a number that grows with each grant. */
  token?: number | bigint | string | undefined;
  /** The stock asks the lock service whether this is still current, and refuses the holder if not. */
  sequencer?: Sequencer | undefined;
  /** Aborted when the lock is lost. */
  signal?: AbortSignal | undefined;
  /** Whether the lock is still held, as far as the holder knows. */
  isValid?: (() => boolean) | undefined;
}

export type Work = (lease?: Lease) => Promise<void>;

export interface CallOptions {
  /** Aborted when the caller cancels the call. */
  signal: AbortSignal;
}

/** Only a lock that declares `cancels` is given `options`. */
export interface LockClient<Options extends [CallOptions] | [] = []> {
  /** Waits up to `waitMs`, runs `work` under the lock, and releases. Not calling `work` means "not acquired". */
  withLock(key: string, work: Work, ...options: Options): unknown;
  /** The same for several keys, all or none. A lock that declares `multi` has it. */
  withLocks?(keys: string[], work: Work, ...options: Options): unknown;
  close?(): unknown;
}

/** A known finding: still reported, but it does not fail the run. */
export interface Acceptance {
  check: CheckName;
  /** Leave it out to accept every cause. */
  cause?: string | undefined;
  reason: string;
}

/** What a lock says of itself, with the defaults filled in. */
export interface Declaration {
  name: string;
  /** One line for `locklab list`. */
  title?: string | undefined;
  /** Its place in the matrix; the lowest comes first. */
  order?: number | undefined;
  /** What it keeps its locks in. Default `redis`. */
  service: ServiceName;
  /** Independent servers; 5 for Redlock. Default 1. */
  nodes: number;
  /** What it can connect to. The first is used unless a scenario needs another. Default `["standalone"]`. */
  deployments: Deployment[];
  /** Whether it extends its own lease while held. One that is seen to is held to it anyway. Default false. */
  renews: boolean;
  /** False for a lock that keeps others out on purpose after its work, as a job that runs once a minute does. */
  releases: boolean;
  /** Holders allowed at once. Default 1. */
  permits: number;
  /** Design faults that it claims to survive: a finding after one of these can be a bug. Default none. */
  survives: DesignFaultKind[];
  /** Whether one client may run several calls at once, as a service's singleton does. Default true. */
  concurrent: boolean;
  /** Whether work may take the same key again. Default false. */
  reentrant: boolean;
  /** Whether waiters are served in the order in which they came. Default false. */
  fair: boolean;
  /** Whether its client has `withLocks`. Default false. */
  multi: boolean;
  /** Whether a caller can cancel a call, through the `signal` that `withLock` is given. Default false. */
  cancels: boolean;
  accept: Acceptance[];
  /** What `locklab run` should find, by scenario. */
  expected: Record<string, Expectation>;
}

export interface LockDefinition<Options extends [CallOptions] | [] = []> extends Partial<Declaration> {
  name: string;
  /** Called once for each client. */
  connect(context: LockContext): LockClient<Options> | Promise<LockClient<Options>>;
}

export const majorityOf = (nodes: number): number => Math.floor(nodes / 2) + 1;
