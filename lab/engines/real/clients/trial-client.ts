import type { Effect } from "../../../model/effects.js";
import type { LockContext } from "../../../model/lock.js";
import type { TraceNote } from "../../../source/tracer.js";
import { LATE_MS } from "../../../system/lab-clock.js";
import type { Resource } from "../../../system/scope.js";
import type { SilenceLimits } from "../../../system/silence.js";
import type { CallOrder } from "../../../workload/steps.js";
import type { ProxiedLink } from "../links/link.js";
import type { LinkContext } from "../links/link-context.js";
import type { ClientProcess } from "./client-process.js";
import type { Pauses, TimeRange } from "./pauses.js";

export type ClientEffect = Exclude<Effect, { node: number } | { type: "cancel" }>;

/** Hears how a trial fares on the machine, while it runs. */
export interface TrialWatcher {
  /** Its servers and its clients' processes have started. Its time 0 waits for the answer. */
  began?(): void | Promise<void>;
  stalled?(ms: number): void;
  /** One of its clients lives in a process with another trial's. */
  sharedProcess?(): void;
}

/** What the clients of one trial need of it. */
export interface ClientContext extends Pick<LinkContext, "clock" | "director" | "gate" | "fail"> {
  silenceLimits: SilenceLimits;
  watcher: TrialWatcher;
  /** What their tracers have noted, in a trial that is traced. */
  notes: TraceNote[] | undefined;
}

/** One client's part in a trial. */
export interface ClientRole {
  name: string;
  jumpsClock: boolean;
  /** Whether the plan has a fault that hits its whole process. */
  needsOwnProcess: boolean;
  /** When it connects: before the first call, in mid-trial, or when all else is over. */
  joins: "early" | "late" | "last";
  hasFaultFired(): boolean;
}

/** One client of one trial, whatever its language. */
export interface TrialClient extends Resource {
  /** Gives the reason if the lock failed to connect. */
  connect(context: LockContext, env: Record<string, string>, links: ProxiedLink[]): Promise<string | undefined>;
  call(order: CallOrder): void;
  apply(effect: ClientEffect): void;
  /** Resolves when the client has heard of it, or cannot: it is paused, or dead. */
  cancel(call: number): Promise<void>;
  /** The ports that it was given are free again. */
  linksClosed?(): void;
}

export function applyTo(process: ClientProcess, effect: ClientEffect, pauses: Pauses, { clock }: ClientContext): void {
  if (!process.alive) return;
  switch (effect.type) {
    case "pause":
      pauses.begin(clock.now());
      process.child.signal("SIGSTOP");
      break;
    case "resume":
      process.child.signal("SIGCONT");
      pauses.end(clock.now());
      break;
    case "kill":
      void process.kill();
      break;
    case "client-clock":
      process.clock?.jump(effect.byMs);
  }
}

export function noteStall({ director, watcher }: ClientContext, client: string, spans: readonly TimeRange[]): void {
  for (const span of spans.filter(({ ms }) => ms > LATE_MS)) {
    director.note({ type: "stall", client, ...span });
    watcher.stalled?.(span.ms);
  }
}
