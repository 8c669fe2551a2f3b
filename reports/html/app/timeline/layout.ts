import type { Bar, Lane, Timeline } from "../../../timeline/model.js";

export const BAR_HEIGHT = 20;
const ROW_HEIGHT = 23;
const MOMENTS_HEIGHT = 19;
const PADDING = 7;
/** Room for the axis and the story's numbers. */
export const HEAD_HEIGHT = 52;

/** An estimate for the chart's 12 px text, so that layout needs no measuring. */
export const textWidth = (text: string): number =>
  [...text].reduce((width, character) => width + (character > "\u2e80" ? 12 : 6.7), 0);

/** As much of a label as fits, or nothing. */
export function fitted(text: string, width: number): string {
  if (textWidth(text) <= width) return text;
  const length = Math.floor((text.length * width) / textWidth(text)) - 1;
  return length < 4
    ? ""
    : `${[...text]
        .slice(0, length)
        .join("")
        .replace(/,? \S?$/, "")}…`;
}

export interface LaneBox {
  lane: Lane;
  top: number;
  height: number;
  bars: { bar: Bar; y: number }[];
  /** Where its messages start or end, and where its moments stand. */
  anchorY: number;
  momentsY: number;
}

/** Gives each bar the first row in which it fits. */
function packed(bars: readonly Bar[]): Bar[][] {
  const rows: Bar[][] = [];
  for (const bar of bars.toSorted((first, second) => first.start - second.start)) {
    const row = rows.find((candidate) => (candidate.at(-1)?.end ?? 0) <= bar.start);
    if (row) row.push(bar);
    else rows.push([bar]);
  }
  return rows;
}

/** Lanes from top to bottom. In each, the faults lie above what they hit. */
export function layOut({ lanes }: Timeline): { boxes: LaneBox[]; bottom: number } {
  let bottom = HEAD_HEIGHT;
  const boxes = lanes.map((lane): LaneBox => {
    const rowsOf = (...kinds: Bar["kind"][]): Bar[][] => packed(lane.bars.filter(({ kind }) => kinds.includes(kind)));
    const faults = rowsOf("pause", "fault");
    const own = rowsOf("wait", "inside", "lease", "key");
    const rows = [...faults, ...(own.length > 0 ? own : [[]])];
    const top = bottom;
    const rowY = (row: number): number => top + PADDING + row * ROW_HEIGHT;
    const height = 2 * PADDING - 3 + rows.length * ROW_HEIGHT + (lane.moments.length > 0 ? MOMENTS_HEIGHT - 4 : 0);
    bottom += height;
    return {
      lane,
      top,
      height,
      bars: rows.flatMap((row, index) => row.map((bar) => ({ bar, y: rowY(index) }))),
      anchorY: rowY(faults.length) + (lane.kind === "client" ? BAR_HEIGHT / 2 : 0),
      momentsY: rowY(rows.length) + 6,
    };
  });
  return { boxes, bottom };
}
