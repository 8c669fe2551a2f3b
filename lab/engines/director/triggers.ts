import type { FaultKind } from "../../model/fault-kinds.js";
import type { Step, Trigger } from "../../model/trigger.js";

export interface Triggered {
  trigger: Trigger;
  fire: () => void;
}

interface Armed extends Triggered {
  trigger: Exclude<Trigger, { on: "time" }>;
  /** How often its client has taken the step that it counts. */
  rounds: number;
  /** Commands on each link since that step. */
  commands: number[];
  missed?: true;
}

/** What triggers need of the director. */
export interface Timing {
  /** Keeps the trial alive until the timer has run. */
  schedule(ms: number, run: () => void): void;
  /** Lets the trial end before the timer has run. */
  after(ms: number, run: () => void): void;
  /** The trial does not move on in the middle of this, even if it kills the last client. */
  asOne(run: () => void): void;
}

/** Turns what happens in a trial into the firing of triggers, each at most once. */
export class Triggers {
  /** By the client whose doings they wait for. Those that wait for a fault have none. */
  private readonly armed = new Map<string | undefined, Armed[]>();

  constructor(private readonly timing: Timing) {}

  /** All are armed before any fires, since what one of them does at time 0 may be another's event. */
  arm(all: readonly Triggered[]): void {
    for (const { trigger, fire } of all) {
      if (trigger.on !== "time") this.watch({ trigger, fire, rounds: 0, commands: [] });
      else if (trigger.atMs > 0) this.timing.schedule(trigger.atMs, fire);
    }
    for (const { trigger, fire } of all) if (trigger.on === "time" && trigger.atMs === 0) fire();
  }

  step(client: string, step: Step): void {
    this.trip(client, (armed) => {
      const { trigger } = armed;
      if (trigger.on === "fault") return false;
      if (trigger.on === "step") return trigger.step === step && ++armed.rounds === (trigger.round ?? 1);
      if (trigger.since === step) armed.rounds++;
      // Its command never came, and one of the release must not stand in for it.
      else if (step === "exit" && armed.rounds >= (trigger.round ?? 1)) armed.missed = true;
      return false;
    });
  }

  command(client: string, node: number, moment: "before" | "after"): void {
    this.trip(client, ({ trigger, commands, rounds, missed }) => {
      if (trigger.on !== "command" || (trigger.node ?? node) !== node) return false;
      if (missed || rounds < (trigger.round ?? 1)) return false;
      if (moment === "before") commands[node] = (commands[node] ?? 0) + 1;
      return moment === trigger.moment && (commands[node] ?? 0) >= trigger.nth;
    });
  }

  fault(kind: FaultKind): void {
    this.trip(undefined, ({ trigger }) => trigger.on === "fault" && trigger.kind === kind);
  }

  /** Those that have not fired never will. */
  disarm(): void {
    this.armed.clear();
  }

  private watch(armed: Armed): void {
    const { trigger } = armed;
    const client = trigger.on === "fault" ? undefined : trigger.client;
    this.armed.set(client, [...(this.armed.get(client) ?? []), armed]);
    if (trigger.orAtMs !== undefined)
      this.timing.after(trigger.orAtMs, () => this.trip(client, (other) => other === armed, false));
  }

  private trip(client: string | undefined, isDue: (armed: Armed) => boolean, waitsPlusMs = true): void {
    const watching = this.armed.get(client);
    if (!watching?.length) return;
    const due = watching.filter(isDue);
    if (due.length === 0) return;
    this.armed.set(
      client,
      watching.filter((armed) => !due.includes(armed)),
    );
    this.timing.asOne(() => {
      for (const { trigger, fire } of due) {
        if (waitsPlusMs && trigger.plusMs) this.timing.schedule(trigger.plusMs, fire);
        else fire();
      }
    });
  }
}
