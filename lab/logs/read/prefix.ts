import { stripVTControlCharacters } from "node:util";

const TIME = String.raw`\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)`;
/** Compose's `web-1  | `, or kubectl's `[pod/web-1/app] `. */
const SOURCE = String.raw`[\w.@/-]+ *\| ?|\[pod/[^\]]+\] `;
const PREFIX = new RegExp(`^(?:(${TIME}) )?(${SOURCE})?(?:(${TIME}) )?(?:(stdout|stderr) ([PF])(?: |$))?`);

export interface Unprefixed {
  text: string;
  /** The container or the stream, whose lines belong together. */
  source: string;
  time: string;
  /** The container runtime split a long line, and more of it follows. */
  isPartial: boolean;
}

/** A line without its colours and what Compose, kubectl or a container runtime put before it. */
export function withoutPrefix(line: string): Unprefixed {
  const plain = line.includes("\x1b") ? stripVTControlCharacters(line) : line;
  const match = PREFIX.exec(plain) ?? [""];
  return {
    text: plain.slice(match[0].length),
    source: (match[2] ?? "") + (match[4] ?? ""),
    time: match[3] ?? match[1] ?? "",
    isPartial: match[5] === "P",
  };
}
