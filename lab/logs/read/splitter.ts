import { BadValue } from "../bad-line.js";
import { LIST_FIELD, MAX_LINE_LENGTH, MEGABYTE } from "./text.js";

const [QUOTE, COMMA, COLON, BACKSLASH, SPACE] = [34, 44, 58, 92, 32];
const [OPEN_LIST, CLOSE_LIST, OPEN, CLOSE] = [91, 93, 123, 125];
const EXPORT_START = new RegExp(`^\\{\\s*${LIST_FIELD}$`);
const MAX_EXPORT_START = 100;

export interface SplitListener {
  /** Text from a `{` to its `}`, or as far as it went. */
  object(text: string, line: number): void;
  /** What stood on a line after the last object. */
  rest(text: string, line: number): void;
}

/**
 * Finds where the objects of a JSON array or of pretty-printed JSON begin and end. A streaming parser would give no
 * line numbers, and would stop for good at the first damaged row.
 */
export class Splitter {
  isInList = false;
  private brackets: number[] = [];
  private text = "";
  private firstLine = 0;
  private isInString = false;
  private isEscaped = false;
  private latest = 0;
  /** CloudWatch's `{"events": [...]}`, whose other members are of no use. */
  private export: "none" | "list" | "end" = "none";

  constructor(private readonly listener: SplitListener) {}

  get isInObject(): boolean {
    return this.brackets.length > 0;
  }

  /** Whether this line can be the next of the open object. */
  continuesWith(line: string): boolean {
    if (this.brackets.at(-1) === OPEN_LIST)
      return /^\s*(["[\]},]|[-+\d.eE]+\s*([,\]]|$)|true|false|null)|^\s+\{/.test(line);
    return /^\s*(["}\],]|\[\s*($|["{\]]))|^\s+\{/.test(line);
  }

  /** Takes a line, or a piece of a long one. */
  feed(piece: string, line: number): void {
    let start = 0;
    for (let at = 0; at < piece.length; at++) {
      const code = piece.charCodeAt(at);
      if (this.isInString) {
        this.isInString = this.isEscaped || code !== QUOTE;
        this.isEscaped = !this.isEscaped && code === BACKSLASH;
        continue;
      }
      if (code <= SPACE) continue;
      const { brackets } = this;
      if (brackets.length === 0) {
        if (code === OPEN || (code === CLOSE_LIST && this.export === "list")) {
          if (code === CLOSE_LIST) this.export = "end";
          start = at;
          this.firstLine = line;
          brackets.push(OPEN);
        } else if (code === OPEN_LIST || code === CLOSE_LIST) this.isInList = code === OPEN_LIST;
        else if (code !== COMMA) {
          this.listener.rest(piece.slice(at), line);
          return;
        }
      } else if (code === QUOTE) this.isInString = true;
      else if (code === OPEN && this.latest !== COLON && brackets.at(-1) === OPEN) {
        // No value can stand here, so the object was cut and the next begins.
        this.end(piece.slice(start, at--));
      } else if (code === OPEN_LIST && this.opensExport(piece, start, at)) {
        [this.brackets, this.text, this.export, this.isInList] = [[], "", "list", true];
      } else if (code === OPEN || code === OPEN_LIST) brackets.push(code);
      else if (code === CLOSE || code === CLOSE_LIST) {
        brackets.pop();
        if (brackets.length === 0) this.end(piece.slice(start, at + 1));
      }
      this.latest = code;
    }
    if (this.isInObject) this.text += piece.slice(start);
    if (this.text.length > MAX_LINE_LENGTH)
      throw new BadValue(`an object is over ${MAX_LINE_LENGTH / MEGABYTE} MB long. Write one event a line.`);
  }

  endLine(): void {
    if (this.isInObject) this.text += "\n";
    this.isInString = false;
    this.isEscaped = false;
  }

  /** Ends the open object, whole or not. */
  end(last = ""): void {
    const text = this.text + last;
    const isWanted = this.export !== "end";
    [this.brackets, this.text, this.isInString] = [[], "", false];
    if (!isWanted) [this.export, this.isInList] = ["none", false];
    else if (text !== "") this.listener.object(text, this.firstLine);
  }

  private opensExport(piece: string, start: number, at: number): boolean {
    const isEarly = this.brackets.length === 1 && this.text.length + at - start < MAX_EXPORT_START;
    return isEarly && !this.isInList && EXPORT_START.test(this.text + piece.slice(start, at + 1));
  }
}
