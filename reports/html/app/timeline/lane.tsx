import type { ScaleLinear } from "d3-scale";
import { sourceWords } from "../../../../lab/model/source.js";
import { atWords, fitted, textWidth, whenWords } from "../../../timeline/labels.js";
import type { Message, Timeline } from "../../../timeline/model.js";
import type { LaneBox } from "./layout.js";
import { BarShape, Glyph } from "./shapes.js";

export type Scale = ScaleLinear<number, number>;

interface LaneProps {
  box: LaneBox;
  x: Scale;
  timeline: Timeline;
}

/** The part of a span that is in view, never too thin to see. */
export function visible(x: Scale, start: number, end: number): { x: number; width: number } | undefined {
  const [left = 0, right = 0] = x.range();
  if (x(end) < left || x(start) > right) return undefined;
  const from = Math.max(x(start), left - 30);
  return { x: from, width: Math.max(3, Math.min(x(end), right + 30) - from) };
}

export function LaneBars({ box, x, timeline, chart }: LaneProps & { chart: string }) {
  const names = timeline.lanes.map(({ name }) => name);
  const [left = 0, right = 0] = x.range();
  return (
    <>
      {box.bars.map(({ bar, y }, index) => {
        const place = visible(x, bar.start, bar.end);
        if (!place) return null;
        const textX = Math.max(place.x, left) + 5;
        return (
          <g key={index} data-tip={`${bar.detail}\n${whenWords(timeline.clock, bar.start, bar.end)}`}>
            <BarShape kind={bar.kind} y={y} chart={chart} {...place} />
            <text class={`on-${bar.kind}`} x={textX} y={y + (bar.kind === "wait" ? 11 : 14)}>
              {fitted(bar.label, Math.min(place.x + place.width, right) - textX - 2, names)}
            </text>
          </g>
        );
      })}
    </>
  );
}

/** Moments of one instant stand side by side. A label goes to the right, or else to the left, or else is left out. */
export function LaneMoments({ box: { lane, momentsY }, x, timeline }: LaneProps) {
  const [left = 0, right = 0] = x.range();
  let previous = -Infinity;
  const placed = lane.moments
    .filter(({ time }) => visible(x, time, time))
    .toSorted((first, second) => first.time - second.time)
    .map((moment) => {
      previous = Math.min(Math.max(x(moment.time), previous + 10), x(moment.time) + 20);
      return { moment, at: previous };
    });
  let takenUpTo = left;
  return (
    <>
      {placed.map(({ moment: { kind, label, detail, time }, at }, index) => {
        const needed = textWidth(label) + 9;
        const fitsRight = at + needed < (placed[index + 1]?.at ?? right + 5) - 5;
        const fitsLeft = at - needed > takenUpTo;
        takenUpTo = at + (fitsRight ? needed : 5);
        return (
          <g key={index} data-tip={`${detail}\n${whenWords(timeline.clock, time)}`}>
            <circle class="target" cx={at} cy={momentsY} r="8" />
            <Glyph kind={kind} x={at} y={momentsY} />
            {(fitsRight || fitsLeft) && (
              <text
                class={`by-${kind}`}
                x={at + (fitsRight ? 9 : -9)}
                y={momentsY + 4}
                text-anchor={fitsRight ? "start" : "end"}
              >
                {label}
              </text>
            )}
          </g>
        );
      })}
    </>
  );
}

export const repeatWords = ({ repeats }: Message): string =>
  repeats ? `${repeats.count} times, until ${atWords(repeats.until)}` : "";

export function MessageLine({ message, boxes, x }: { message: Message; boxes: readonly LaneBox[]; x: Scale }) {
  const { time, client, server, command, reply, changed, source } = message;
  const anchorOf = (kind: string, name: string) =>
    boxes.find(({ lane }) => lane.kind === kind && lane.name === name)?.anchorY ?? 0;
  if (!visible(x, time, time)) return null;
  const [from, to] = [anchorOf("client", client), anchorOf("server", server)];
  const tip = [
    `${client} → ${server}: ${command}`,
    `reply: ${reply}`,
    ...(source ? [`sent from ${sourceWords(source)}`] : []),
    `at ${atWords(time)} ${repeatWords(message)}`,
  ];
  return (
    <g data-tip={tip.join("\n")}>
      <rect class="target" x={x(time) - 3} y={from} width="6" height={to - from} />
      <path
        class={`message ${changed ? "changed" : "idle"}`}
        d={`M${x(time)},${from}V${to}${changed ? "m-3,-5l3,5l3,-5" : ""}`}
      />
    </g>
  );
}
