import type { StockEvent, Token } from "../../model/history.js";
import type { Sequencer } from "../../model/lock.js";
import type { Plan } from "../../model/plan.js";
import { type Reading, Stock } from "./stock.js";

/** One call's dealings with the stock. */
export interface Purchase {
  client: string;
  call: number;
  key: string;
  token?: Token | undefined;
  sequencer?: Sequencer | undefined;
  reading?: Reading;
}

/** Serves each key's stock to the calls that hold it, and records what they did. */
export class Shop {
  private readonly stocks = new Map<string, Stock>();

  constructor(
    private readonly guard: Plan["guard"],
    private readonly now: () => number,
    private readonly record: (event: StockEvent) => void,
    private readonly isCurrent: (sequencer: Sequencer) => boolean,
  ) {}

  read(purchase: Purchase): boolean {
    const { client, call, key, token } = purchase;
    purchase.reading = this.stockOf(key).read(token);
    const { value } = purchase.reading;
    const accepted = purchase.reading.accepted && this.admits(purchase);
    this.record({ type: "read", time: this.now(), client, call, value, accepted });
    return accepted;
  }

  write(purchase: Purchase, late: boolean): boolean {
    const { client, call, key, token, reading } = purchase;
    if (!reading) return false;
    const accepted = this.admits(purchase) && this.stockOf(key).sell(token, reading);
    const event: StockEvent = { type: "write", time: this.now(), client, call, value: reading.value - 1, accepted };
    this.record(late ? { ...event, late } : event);
    return accepted;
  }

  private admits({ sequencer }: Purchase): boolean {
    return !sequencer || this.isCurrent(sequencer);
  }

  private stockOf(key: string): Stock {
    const stock = this.stocks.get(key) ?? new Stock(this.guard);
    this.stocks.set(key, stock);
    return stock;
  }
}
