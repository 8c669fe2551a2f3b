import { duration } from "../model/words.js";
import { NS_PER_MS } from "./options.js";

/** The gaps in a log run from ns to days. */
export function nsDuration(ns: number): string {
  if (ns > 0 && ns < 999_500) return ns < 1000 ? `${Math.round(ns)} ns` : `${Math.round(ns / 1000)} µs`;
  return duration(ns / NS_PER_MS);
}

/** Rounded up, so that giving it to `--skew` is enough. */
export const skewInMs = (ns: number): number => Math.ceil(ns / 1000) / 1000;

export const skewFlag = (ns: number): string => `--skew ${skewInMs(ns)}ms`;
