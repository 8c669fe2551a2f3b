import { type EnterEvent, type StockEvent, type Token, tokenValue } from "../../model/history.js";
import { majorityOf } from "../../model/lock.js";
import { INITIAL_STOCK } from "../../model/plan.js";
import type { TrialHost } from "../contract.js";
import type { StepReport } from "../steps.js";

/** The stock under one key. */
interface Item {
  value: number;
  version: number;
  highestToken?: Token;
}

/** One call's dealings with an item. */
interface Sale {
  enter: EnterEvent;
  item: Item;
  read?: Item;
}

/** Fencing: refuses a token below the highest that the item has seen. */
function admits(item: Item, token: Token | undefined): boolean {
  if (token === undefined) return true;
  if (item.highestToken !== undefined && tokenValue(token) < tokenValue(item.highestToken)) return false;
  item.highestToken = token;
  return true;
}

/** What the lock protects. It lives in the lab, out of reach of every fault, and records what holders do to it. */
export class Stock {
  private readonly items = new Map<string, Item>();
  private readonly sales = new Map<number, Sale>();

  constructor(private readonly host: TrialHost) {}

  serve(step: StepReport, key: string): boolean {
    const sale = this.sales.get(step.call);
    if (step.type === "enter") this.sales.set(step.call, { ...sale, enter: step, item: this.itemOf(key) });
    if (sale && step.type === "read") return this.read(sale);
    if (!sale || step.type !== "write") return true;
    const faults = this.host.workFaults(step.client);
    if (faults?.lateWriteMs === undefined) return this.write(step.call, false);
    this.host.schedule(faults.lateWriteMs, () => this.write(step.call, true));
    delete faults.lateWriteMs;
    return true;
  }

  private read(sale: Sale): boolean {
    const { enter, item } = sale;
    sale.read = { ...item };
    const accepted = admits(item, enter.token) && this.isCurrent(enter);
    const { client, call } = enter;
    this.host.record({ type: "read", time: this.host.now(), client, call, value: item.value, accepted });
    return accepted;
  }

  /** Writes what the call read, less one. */
  private write(call: number, late: boolean): boolean {
    const { enter, item, read } = this.sales.get(call) as Sale;
    if (!read) return false;
    const isStale = this.host.plan.guard === "version" && read.version !== item.version;
    const accepted = this.isCurrent(enter) && admits(item, enter.token) && !isStale;
    const value = read.value - 1;
    if (accepted) [item.value, item.version] = [value, item.version + 1];
    const event: StockEvent = { type: "write", time: this.host.now(), client: enter.client, call, value, accepted };
    this.host.record(late ? { ...event, late } : event);
    return accepted;
  }

  private isCurrent({ sequencer }: EnterEvent): boolean {
    return !sequencer || this.host.marks.bearing(sequencer, this.host.now()).length >= majorityOf(this.host.nodes);
  }

  private itemOf(key: string): Item {
    const item = this.items.get(key) ?? { value: INITIAL_STOCK, version: 0 };
    this.items.set(key, item);
    return item;
  }
}
