import type { Gap } from "../gaps.js";
import { FIELDS, type LogField } from "../options.js";
import { isTaking } from "../steps.js";
import type { ParsedLog } from "./parsed-log.js";

/** The start of an object that never ends, the end of one that never began, or bytes that are no text. */
const REMAINS = /^[\s[,]*\{\s*("|$)|^[^{\s]*["\d]\}+,?$|\0{8}|\uFFFD{3}/;

/** Tells the remains of a lock event from other text, such as a stack trace that names `acquire`. */
export class Fragments {
  private readonly event: RegExp;
  private readonly field: RegExp;
  private readonly time: RegExp;

  constructor(private readonly log: ParsedLog) {
    const nameOf = (field: LogField): string => (log.nameOf(field).split(".").at(-1) ?? "").replace(/\W/g, "\\$&");
    const event = nameOf("event");
    this.event = new RegExp(`\\b${event}["']?\\s*[:=]\\s*(?:["']([^"'\\n]*)(["']?)|([\\w.-]*)(\\s?))`, "gi");
    this.field = new RegExp(`"(${FIELDS.map(nameOf).join("|")})"\\s*:`, "i");
    // Docker adds a time of its own after the stream.
    this.time = new RegExp(`(?<!"std(?:out|err)",\\s?)"${nameOf("time")}"\\s*:|${nameOf("time")}=`, "gi");
  }

  /** Counts text that is no whole row. `isRow` says that it is known to be the remains of one. */
  skip(written: string, line: number, isRow = false): void {
    const text = written.replaceAll('\\"', '"').trim();
    const gap = this.gapIn(text, isRow);
    if (gap) this.log.addGap(line, gap, text);
    else for (const [index, part] of text.split("\n").entries()) this.log.skipText(line + index, part);
  }

  mayBeEvent(text: string): boolean {
    return this.gapIn(text, false) !== undefined;
  }

  private gapIn(text: string, isRow: boolean): Pick<Gap, "isAcquire" | "isWide"> | undefined {
    const { vocabulary } = this.log;
    const events = [...text.matchAll(this.event)].map(([, inQuotes, closing, bare, space]) => {
      const word = inQuotes ?? bare ?? "";
      const step = vocabulary.stepOf(word);
      const isWhole = Boolean(closing || space);
      const isAcquire = step !== undefined ? isTaking(step) : isWhole ? undefined : vocabulary.beginsTaking(word);
      return { isAcquire, isOther: isWhole && step === undefined };
    });
    const [first] = events;
    const mayBeRow = isRow || this.field.test(text) || REMAINS.test(text);
    if (!mayBeRow && events.every(({ isAcquire }) => isAcquire === undefined)) return undefined;
    const isWide = events.length > 1 || (text.match(this.time)?.length ?? 0) > 1 || /\0{8}/.test(text);
    return first?.isOther && !isWide ? undefined : { isAcquire: first?.isAcquire, isWide };
  }
}
