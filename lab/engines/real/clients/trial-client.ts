import type { Effect } from "../../../model/effects.js";
import type { LockContext } from "../../../model/lock.js";
import type { FakeClock } from "../../../system/fake-clock.js";
import { LATE_MS } from "../../../system/lab-clock.js";
import type { Child } from "../../../system/processes.js";
import type { Resource } from "../../../system/scope.js";
import type { CallOrder } from "../../../workload/steps.js";
import type { ProxiedLink } from "../links/link.js";
import type { TrialContext } from "../trial-context.js";
import type { Pauses, TimeRange } from "./pauses.js";

export type ClientEffect = Exclude<Effect, { node: number }>;

/** One client of one trial, whatever its language. */
export interface TrialClient extends Resource {
  /** Gives the reason if the lock failed to connect. */
  connect(context: LockContext, env: Record<string, string>, links: ProxiedLink[]): Promise<string | undefined>;
  call(order: CallOrder): void;
  apply(effect: ClientEffect): void;
}

interface ClientProcess {
  readonly child: Child;
  readonly alive: boolean;
  readonly clock?: FakeClock | undefined;
  kill(): Promise<void>;
}

export function applyTo(process: ClientProcess, effect: ClientEffect, pauses: Pauses, { clock }: TrialContext): void {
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

export function noteStall({ director }: TrialContext, client: string, spans: readonly TimeRange[]): void {
  for (const span of spans) if (span.ms > LATE_MS) director.note({ type: "stall", client, ...span });
}
