import { textWidth, wrapped } from "../../../timeline/labels.js";
import type { Bar, Lane, Timeline } from "../../../timeline/model.js";

export const BAR_HEIGHT = 20;
const ROW_HEIGHT = 23;
const MOMENTS_HEIGHT = 19;
const PADDING = 7;
/** Room for the axis and the story's numbers. */
export const HEAD_HEIGHT = 52;

export const NAME_HEIGHT = 15;
/** Names are in a fixed-width type, which is a little wider than labels. */
const NAME_SCALE = 1.1;

/** How much room the lanes' names take beside them. None if one is too long: each then stands in full above its lane. */
export function gutterOf({ lanes }: Timeline, width: number): number {
  const needed = NAME_SCALE * Math.max(...lanes.map(({ name }) => textWidth(name)), 30) + 24;
  return needed <= Math.max(width / 4, 96) ? needed : 0;
}

export interface LaneBox {
  lane: Lane;
  top: number;
  height: number;
  /** Its name in lines, and where the first stands. */
  name: string[];
  nameY: number;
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
export function layOut(timeline: Timeline, width: number): { boxes: LaneBox[]; bottom: number } {
  const isBeside = gutterOf(timeline, width) > 0;
  let bottom = HEAD_HEIGHT;
  const boxes = timeline.lanes.map((lane): LaneBox => {
    const rowsOf = (...kinds: Bar["kind"][]): Bar[][] => packed(lane.bars.filter(({ kind }) => kinds.includes(kind)));
    const faults = rowsOf("pause", "fault");
    const own = rowsOf("wait", "inside", "lease", "key", "rest");
    const isOnlyAcquires = own.length === 0 && lane.moments.some(({ kind }) => kind === "unreleased");
    const rows = [...faults, ...(own.length > 0 || isOnlyAcquires ? own : [[]])];
    const name = isBeside ? [lane.name] : wrapped(lane.name, (width - 16) / NAME_SCALE);
    const heading = isBeside ? 0 : name.length * NAME_HEIGHT;
    const top = bottom;
    const rowY = (row: number): number => top + heading + PADDING + row * ROW_HEIGHT;
    const height =
      heading + 2 * PADDING - 3 + rows.length * ROW_HEIGHT + (lane.moments.length > 0 ? MOMENTS_HEIGHT - 4 : 0);
    bottom += height;
    return {
      lane,
      top,
      height,
      name,
      nameY: top + (isBeside ? height / 2 + 4 : NAME_HEIGHT),
      bars: rows.flatMap((row, index) => row.map((bar) => ({ bar, y: rowY(index) }))),
      anchorY: rowY(faults.length) + (lane.kind === "client" ? BAR_HEIGHT / 2 : 0),
      momentsY: rowY(rows.length) + 6,
    };
  });
  return { boxes, bottom };
}
