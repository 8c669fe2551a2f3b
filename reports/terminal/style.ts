import pc from "picocolors";
import wrapAnsi from "wrap-ansi";
import { plain } from "../text.js";

export type Colors = ReturnType<typeof pc.createColors>;

export const WIDTH = 80;
/** Measuring a word takes time with the square of its length. No path that must be copied whole is longer. */
const ENDLESS_WORD = /(?<!\S)(\S{4096})\S+/g;

export const colorsFor = (enabled: boolean): Colors => pc.createColors(enabled);

/** A paragraph that may hold a user's text, wrapped and indented. */
export function paragraph(text: string, indent = 0): string {
  return wrapAnsi(plain(text).replace(ENDLESS_WORD, "$1…"), WIDTH - indent).replace(/^/gm, " ".repeat(indent));
}

export const lines = (texts: readonly string[], indent = 0): string =>
  texts.map((text) => paragraph(text, indent)).join("\n");
