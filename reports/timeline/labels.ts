import { nsDuration } from "../../lab/logs/words.js";
import { dateAndTime, type WallClock } from "../../lab/model/excerpt.js";

/** An estimate for the chart's 12 px text, so that layout needs no measuring. */
export const textWidth = (text: string): number =>
  [...text].reduce((width, character) => width + (character > "\u2e80" ? 12 : 6.7), 0);

/** As much of a label as fits, or nothing. Where its beginning could be that of several `names`, its end is kept. */
export function fitted(text: string, width: number, names: readonly string[]): string {
  if (textWidth(text) <= width) return text;
  const characters = [...text];
  const length = Math.floor((characters.length * width) / textWidth(text)) - 1;
  if (length < 4) return "";
  const head = characters.slice(0, length).join("");
  const isAmbiguous = names.filter((name) => name.startsWith(head)).length > 1;
  return isAmbiguous ? `…${characters.slice(-length).join("")}` : `${head.replace(/,? \S?$/, "")}…`;
}

/** All of a text, in lines that fit. */
export function wrapped(text: string, width: number): string[] {
  const lines = [""];
  for (const character of text) {
    const line = lines.pop() ?? "";
    lines.push(...(line && textWidth(line + character) > width ? [line, character] : [line + character]));
  }
  return lines;
}

export const atWords = (time: number): string => `${time.toLocaleString("en-US", { maximumFractionDigits: 6 })} ms`;

export const lengthWords = (start: number, end: number): string => nsDuration(Math.round((end - start) * 1e6));

/** For a tooltip: a moment or a span, and the log's own time of it if there is one. */
export function whenWords(clock: WallClock | undefined, start: number, end = start): string {
  const isSpan = end > start;
  const since = isSpan ? `${atWords(start)} to ${atWords(end)} (${lengthWords(start, end)})` : `at ${atWords(start)}`;
  if (!clock) return since;
  const dates = (isSpan ? [start, end] : [start]).map((time) => dateAndTime(clock, time).join(" "));
  return `${since}\n${dates.join(" to\n")}`;
}
