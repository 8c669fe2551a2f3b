import type { StoryLine } from "../../lab/model/finding.js";
import type { Timeline } from "./model.js";

export type Range = readonly [start: number, end: number];

export const timeOf = ({ exactMs, timeMs }: StoryLine): number => exactMs ?? timeMs;

/** When each fault begins. */
const faultTimes = ({ lanes }: Timeline): number[] =>
  lanes.flatMap(({ bars, moments }) => [
    ...bars.filter(({ kind }) => kind === "pause" || kind === "fault").map(({ start }) => start),
    ...moments.filter(({ kind }) => kind === "strike").map(({ time }) => time),
  ]);

export const wholeRange = (timeline: Timeline, story: readonly StoryLine[]): Range => [
  Math.min(0, ...story.map(timeOf)),
  Math.max(timeline.end, ...story.map(timeOf)),
];

/** The whole story and the faults before its climax, and the overlap if that is not much longer. */
export function openingRange(timeline: Timeline, story: readonly StoryLine[], brokenAt: number | undefined): Range {
  const whole = wholeRange(timeline, story);
  if (brokenAt === undefined) return whole;
  const times = [brokenAt, ...story.map(timeOf), ...faultTimes(timeline).filter((time) => time <= brokenAt)];
  const start = Math.max(whole[0], Math.min(...times));
  const overlapEnd = timeline.overlaps.find(({ start, end }) => start <= brokenAt && brokenAt <= end)?.end ?? brokenAt;
  const told = Math.max(...times) - start;
  // A story of one instant gives no scale.
  const lead = told || Math.max(overlapEnd - brokenAt, 10);
  const end = Math.max(Math.min(overlapEnd, brokenAt + 2 * lead), ...times);
  return [start, Math.min(whole[1], end + 0.25 * lead)];
}
