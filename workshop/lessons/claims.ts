import type { Condition } from "../protocol.js";

/** The three ways in which a sale can go. No run is in two of them. */
export const HELD: Condition = { verdict: "held" };
export const OVERLAP_ONLY: Condition = { shows: ["overlap"], lacks: ["lost-update"] };
export const OVERSOLD: Condition = { shows: ["overlap", "lost-update"] };
