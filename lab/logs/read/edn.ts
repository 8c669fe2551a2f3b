import { EDNListParser } from "edn-data/dist/parse.js";
import { badLine, placed } from "../bad-line.js";
import { isObject } from "./fields.js";
import { plainValue } from "./nested.js";
import { type Text, wholeText } from "./text.js";

const MAX_MEGABYTES = 200;
const WAY_OUT = "Give a Jepsen history: maps such as {:type :ok, :f :acquire, :process 0}.";

/** The maps of a file, alone or in one vector or list, each with the line on which it ends. */
export async function forEachEdnMap(
  text: Text,
  visit: (map: Record<string, unknown>, line: number) => void,
): Promise<void> {
  const whole = (await wholeText(text, MAX_MEGABYTES)).trimEnd();
  // The parser yields a list's items as they come, which is what gives each its line.
  const opening = /^((?:\s*;.*\n)*\s*)[[(]/;
  const isWrapped = opening.test(whole);
  const lines = (isWrapped ? whole.replace(opening, "$1").replace(/[\])]$/, "") : whole).split("\n");
  const parser = new EDNListParser({ mapAs: "map", keywordAs: "string", symbolAs: "string", listAs: "array" });
  const feed = (piece: string, line: number): unknown[] => {
    try {
      return parser.next(piece);
    } catch {
      throw badLine(text.path, line, `it is not valid EDN. ${WAY_OUT}`);
    }
  };
  let lastWhole = 0;
  feed("(", 1);
  lines.forEach((piece, index) => {
    for (const item of feed(`${piece}\n`, index + 1)) {
      // Newer versions of Jepsen tag each operation as a record.
      const map = isObject(item) && "tag" in item ? item.val : item;
      if (!(map instanceof Map) || !map.has("type"))
        throw badLine(text.path, index + 1, `it is no operation. ${WAY_OUT}`);
      try {
        visit(plainValue(map) as Record<string, unknown>, index + 1);
      } catch (error) {
        throw placed(error, text.path, index + 1);
      }
      lastWhole = index + 1;
    }
  });
  const left = feed(")", lines.length);
  if (left.length > 0 || !parser.isDone() || (isWrapped && !/[\])]$/.test(whole)))
    throw badLine(
      text.path,
      Math.min(lastWhole + 1, lines.length),
      "what is opened is never closed. Give the whole file.",
    );
}
