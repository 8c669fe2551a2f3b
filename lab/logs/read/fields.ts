import { FIELDS, type LogField } from "../options.js";
import { plainValue, spelt } from "./nested.js";
import type { RowValues } from "./parsed-log.js";
import { folded, isBadOutcome, OUTCOME_FIELDS, trimmed } from "./vocabulary.js";

const MAX_REMEMBERED_NAMES = 10_000;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Gives a number that a double may have rounded as it was written. */
type Spelling = (name: string, value: number) => string;

type Cell = RowValues[LogField];
type Cells = [time: Cell, client: Cell, event: Cell, key: Cell, token: Cell, trace: Cell, failure: string];

/** What a record's member is wanted for. */
interface Use {
  path: string;
  /** Places in `FIELDS`. */
  fields: number[];
  isParent: boolean;
  isOutcome: boolean;
}

/** Picks the fields out of records, nested or not. */
export class FieldPicker {
  private readonly paths: string[];
  private readonly uses = new Map<string, Use>();
  private readonly latestUses: Use[] = [];

  constructor(
    nameOf: (field: LogField) => string,
    private readonly spelling: Spelling = (_, value) => String(value),
  ) {
    this.paths = FIELDS.map((field) => folded(nameOf(field)));
  }

  pick(record: Record<string, unknown>): RowValues {
    // Storing by number is much quicker than by a name that varies.
    const cells: Cells = ["", "", "", "", "", "", ""];
    this.fill(cells, record, "");
    return {
      time: cells[0],
      client: cells[1],
      event: cells[2],
      key: cells[3],
      token: cells[4],
      trace: cells[5],
      failure: cells[6],
    };
  }

  private fill(cells: Cells, record: Record<string, unknown>, prefix: string): void {
    let position = 0;
    for (const name in record) {
      const { path, fields, isParent, isOutcome } =
        prefix === "" ? this.useAt(position++, name) : this.useOf(prefix + name);
      const value = record[name];
      for (let at = 0; at < fields.length; at++) cells[fields[at] ?? 0] = this.cellOf(name, value);
      if (isOutcome && typeof value !== "object" && isBadOutcome(folded(name), String(value))) cells[6] = String(value);
      if (isParent && isObject(value)) this.fill(cells, value, `${path}.`);
    }
  }

  private cellOf(name: string, value: unknown): string | number {
    if (typeof value === "string") return trimmed(value);
    if (typeof value === "number") return Number.isSafeInteger(value) ? value : this.spelling(name, value);
    return value === null || value === undefined ? "" : spelt(plainValue(value));
  }

  /** Most records have the names of the one before, in the same order. */
  private useAt(position: number, name: string): Use {
    const latest = this.latestUses[position];
    if (latest?.path === name) return latest;
    this.latestUses[position] = this.useOf(name);
    return this.latestUses[position];
  }

  private useOf(path: string): Use {
    const known = this.uses.get(path);
    if (known) return known;
    const name = folded(path);
    const use = {
      path,
      fields: this.paths.flatMap((wanted, field) => (wanted === name ? [field] : [])),
      isParent: this.paths.some((wanted) => wanted.startsWith(`${name}.`)),
      isOutcome: OUTCOME_FIELDS.includes(name) && !this.paths.includes(name),
    };
    if (this.uses.size < MAX_REMEMBERED_NAMES) this.uses.set(path, use);
    return use;
  }
}
