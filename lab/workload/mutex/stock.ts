import { type Token, tokenValue } from "../../model/history.js";
import { INITIAL_STOCK, type Plan } from "../../model/plan.js";

/** What the lock protects. It lives in the lab, out of reach of every fault. */
export class Stock {
  private value = INITIAL_STOCK;
  private version = 0;
  private highestToken: Token | undefined;

  constructor(private readonly guard: Plan["guard"]) {}

  read(token: Token | undefined): Reading {
    return { value: this.value, version: this.version, accepted: this.admits(token) };
  }

  /** Writes what was read less one, and says whether that was accepted. */
  sell(token: Token | undefined, { value, version }: Reading): boolean {
    if (!this.admits(token) || (this.guard === "version" && version !== this.version)) return false;
    this.value = value - 1;
    this.version++;
    return true;
  }

  /** Fencing: refuses a token below the highest that it has seen. */
  private admits(token: Token | undefined): boolean {
    if (token === undefined) return true;
    if (this.highestToken !== undefined && tokenValue(token) < tokenValue(this.highestToken)) return false;
    this.highestToken = token;
    return true;
  }
}

export interface Reading {
  value: number;
  version: number;
  accepted: boolean;
}
