import { toBytes } from "../../model/words.js";
import type { StoredEntry } from "../sessions/observer.js";

export interface TableRow {
  /** Where it lies in its table, which changes with each update. */
  place: string;
  xid: string;
  /** As text, with null for NULL. */
  cells: Record<string, string | null>;
}

export interface Table {
  /** As SQL names it. */
  name: string;
  /** Its primary key, or else its first unique index on all of its rows. */
  keyColumns: string[] | null;
}

/** Names each row, and gives it as it is. What a row means to the lock is for the experiments to find. */
export class RowReader {
  /** The number of each row of a table with no key, by its place. */
  private readonly numbers = new Map<string, Map<string, number>>();
  private numbersGiven = 0;

  entriesOf({ name, keyColumns }: Table, rows: readonly TableRow[]): (TableRow & { entry: StoredEntry })[] {
    const numbers = keyColumns ? undefined : this.numbered(name, rows);
    return rows.map((row) => {
      const identity = keyColumns?.map((column) => row.cells[column] ?? "").join(",") ?? numbers?.get(row.place);
      const cells = Object.entries(row.cells).flatMap(([column, value]): [string, string][] =>
        value === null || keyColumns?.includes(column) ? [] : [[toBytes(column), toBytes(value)]],
      );
      return { ...row, entry: { key: toBytes(`${name}/${identity}`), value: cells.join(), cells } };
    });
  }

  /** A row in a new place takes the number of one that has gone, so one that was updated keeps its own. */
  private numbered(table: string, rows: readonly TableRow[]): Map<string, number> {
    const before = [...(this.numbers.get(table) ?? [])];
    const numbers = new Map(before.filter(([place]) => rows.some((row) => row.place === place)));
    const vacated = before.filter(([place]) => !numbers.has(place)).map(([, number]) => number);
    for (const { place } of rows) if (!numbers.has(place)) numbers.set(place, vacated.shift() ?? ++this.numbersGiven);
    this.numbers.set(table, numbers);
    return numbers;
  }
}
