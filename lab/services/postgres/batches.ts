import type { PostgresMessage } from "./messages.js";
import { mainOf, wordsOf } from "./statements.js";

/** What a client sends before it looks for an answer: a Query, or the extended protocol up to a Sync or a Flush. */
export interface Batch {
  messages: PostgresMessage[];
  /** Absent if it only prepares. */
  words?: string[] | undefined;
}

export const LARGEST_BATCH = 16 * 2 ** 20;

const FLUSH: PostgresMessage = { type: "H", body: "" };

/** Gathers one connection's messages, and remembers what its prepared statements say. */
export class Batches {
  private messages: PostgresMessage[] = [];
  private size = 0;
  /** Since the last Sync, which is what commits them. */
  private executed: string[][] = [];
  private readonly statements = new Map<string, string[]>();
  private readonly portals = new Map<string, string[]>();

  /** Gives the batches that this message completes. */
  add(message: PostgresMessage): Batch[] {
    const { type, body } = message;
    const [first = "", second = ""] = body.split("\0", 2);
    if (type === "Q" || type === "F") {
      const earlier = this.messages.length > 0 ? this.add(FLUSH) : [];
      this.executed = [];
      return [...earlier, { messages: [message], words: type === "Q" ? wordsOf(first) : ["CALL"] }];
    }
    this.messages.push(message);
    this.size += body.length + 5;
    if (this.size > LARGEST_BATCH) throw new Error("it sent over 16 MB with no Sync");
    if (type === "P") this.statements.set(first, wordsOf(second));
    if (type === "B") this.portals.set(first, this.statements.get(second) ?? ["EXECUTE"]);
    if (type === "C") (first.startsWith("S") ? this.statements : this.portals).delete(first.slice(1));
    if (type === "E") this.executed.push(this.portals.get(first) ?? ["EXECUTE"]);
    if (type !== "S" && type !== "H") return [];
    const batch = { messages: this.messages, words: this.executed.length > 0 ? mainOf(this.executed) : undefined };
    [this.messages, this.size] = [[], 0];
    if (type === "S") this.executed = [];
    return [batch];
  }
}
