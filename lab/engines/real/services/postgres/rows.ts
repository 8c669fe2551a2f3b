import { toBytes } from "../../../../model/words.js";
import type { Entry } from "../contract.js";

/** A row as text, with null for NULL. */
export type Cells = Record<string, string | null>;

export interface Table {
  /** As SQL names it. */
  name: string;
  /** Its primary key, or else its first unique index. */
  keyColumns: string[] | null;
}

const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?$/;
const DAY_MS = 86_400_000;
const NAMES_AN_END = /expir|until|deadline|valid/i;
/** Such a time can lie a little ahead too, when it is rounded to seconds or taken from a client's clock. */
const NAMES_A_START = /(locked|acquired|taken|created|updated|renewed)_?at$|heartbeat$/i;
const NOBODY = /^(|false|free|idle|available|released|unlocked)$/i;

/** A timestamp, or a number that is a time within a day of now, in Unix ms or seconds. */
function timeOf(text: string | null, now: number): number | undefined {
  const iso = ISO_TIME.exec(text ?? "");
  if (iso) return Date.parse(iso[2] ? iso[0] : `${iso[0]}Z`);
  return [Number(text), Number(text) * 1000].find((ms) => Math.abs(ms - now) < DAY_MS);
}

/** Tells which rows are locks, and until when, without knowing their schema. */
export class RowReader {
  /** The tables whose rows say when they end, and not only when they were taken. */
  private readonly expiring = new Set<string>();

  entryOf({ name, keyColumns }: Table, cells: Cells, now: number): Entry | undefined {
    const columns = Object.keys(cells);
    const timeIn = (column: string): number | undefined => timeOf(cells[column] ?? null, now);
    const timed = columns.filter((column) => !keyColumns?.includes(column) && timeIn(column) !== undefined);
    const identity = keyColumns ?? columns.filter((column) => !timed.includes(column));
    const rest = columns.filter((column) => !identity.includes(column));
    const textOf = (some: string[]): string => toBytes(some.map((column) => cells[column] ?? "").join(","));
    const key = `${toBytes(name)}/${textOf(identity)}`;

    const latestOf = (some: string[]): number => Math.max(...some.flatMap((column) => timeIn(column) ?? []));
    const expiresAt = latestOf(timed.filter((column) => !NAMES_A_START.test(column)));
    if (expiresAt > now) {
      this.expiring.add(name);
      return { key, value: textOf(rest.filter((column) => !timed.includes(column))), expiresAt };
    }
    const hasRunOut =
      timed.length > 0 && (this.expiring.has(name) || timed.some((column) => NAMES_AN_END.test(column)));
    if (hasRunOut || rest.some((column) => NOBODY.test(cells[column] ?? ""))) return undefined;
    return { key, value: textOf(rest), ...(timed.length > 0 && { stampedAt: latestOf(timed) }) };
  }
}
