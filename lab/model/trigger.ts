import type { FaultKind } from "./fault-kinds.js";

/** The points of one call, in order. `worked` is after the last look and before the write. */
export const STEPS = ["call", "enter", "read", "worked", "write", "exit", "return"] as const;
export type Step = (typeof STEPS)[number];

/** The steps that open the three phases of a call: acquiring, working and releasing. */
export const PHASES = ["call", "enter", "exit"] as const;
export type Phase = (typeof PHASES)[number];

export interface TimeTrigger {
  on: "time";
  /** Counted from when the clients have connected. */
  atMs: number;
}

interface EventTrigger {
  /** Fire this long after the event. */
  plusMs?: number | undefined;
  /** Fire at this time if the event has not come by then. */
  orAtMs?: number | undefined;
}

export interface StepTrigger extends EventTrigger {
  on: "step";
  client: string;
  step: Step;
  /** Which time that the client takes this step. Default 1. */
  round?: number | undefined;
}

/** A client's nth command on one link since a phase began. Handshakes are not counted. */
export interface CommandTrigger extends EventTrigger {
  on: "command";
  client: string;
  since: Phase;
  round?: number | undefined;
  nth: number;
  /** `before` the server runs it, or `after` it ran and before its reply leaves. */
  moment: "before" | "after";
  /** Default: whichever link gets there first. */
  node?: number | undefined;
}

/** The first fault of a kind has taken effect. */
export interface FaultTrigger extends EventTrigger {
  on: "fault";
  kind: FaultKind;
}

export type Trigger = TimeTrigger | StepTrigger | CommandTrigger | FaultTrigger;
