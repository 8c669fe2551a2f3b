import { useId, useMemo } from "preact/hooks";
import { dateAndTime } from "../../../../lab/model/excerpt.js";
import type { StoryLine } from "../../../../lab/model/finding.js";
import { textWidth } from "../../../timeline/labels.js";
import type { Timeline } from "../../../timeline/model.js";
import { LaneBars, LaneMoments, MessageLine, type Scale, visible } from "./lane.js";
import { HEAD_HEIGHT, layOut, NAME_HEIGHT } from "./layout.js";
import { legendOf } from "./legend.js";
import { OverlapLabel, Overlaps } from "./overlaps.js";
import { Textures } from "./shapes.js";
import { Steps } from "./steps.js";

const FOOT_LINE = 18;

export interface ChartProps {
  timeline: Timeline;
  /** What it shows, for those who cannot see it. */
  title: string;
  story?: readonly StoryLine[] | undefined;
  /** When the promise was broken. */
  brokenAt?: number | undefined;
  /** A moment to point at: a line of the story, or a player's position. */
  cursor?: number | undefined;
}

/** A still picture of a timeline. `x` maps the times in view to the part of `width` beside the lanes' names. */
export function Chart({
  timeline,
  title,
  story = [],
  brokenAt,
  cursor,
  x,
  width,
}: ChartProps & { x: Scale; width: number }) {
  const chart = `chart${useId().replace(/\W/g, "")}`;
  const { boxes, bottom } = useMemo(() => layOut(timeline, width), [timeline, width]);
  const legend = legendOf(timeline, chart, width);
  const { clock, overlaps } = timeline;
  const clockTop = bottom + (overlaps.length > 0 ? FOOT_LINE : 0);
  const legendTop = clockTop + (clock ? FOOT_LINE : 0);
  const height = legendTop + legend.height;
  const [left = 0, right = 0] = x.range();
  const tickCount = Math.max(3, (right - left) / 140);
  const tickWords = x.tickFormat(tickCount);
  const ticks = x.ticks(tickCount);
  const [firstTick = 0, secondTick = 0] = ticks;
  const labelWidth = Math.max(...ticks.map((time) => textWidth(`${tickWords(time)} ms`)));
  const labelEvery = Math.ceil((1.5 * labelWidth) / Math.abs(x(secondTick) - x(firstTick))) || 1;
  const anchorAt = (at: number, text: string) =>
    at + textWidth(text) / 2 > width ? "end" : at < textWidth(text) / 2 ? "start" : "middle";
  const rule = (time: number | undefined, name: string) =>
    time !== undefined &&
    visible(x, time, time) && <path class={name} d={`M${x(time)},${HEAD_HEIGHT - 5}V${bottom}`} />;
  return (
    <svg class="chart" role="img" aria-label={title} width={width} height={height} viewBox={`0 0 ${width} ${height}`}>
      <defs>
        <Textures chart={chart} />
        <clipPath id={`${chart}-view`}>
          <rect x={left - 6} width={width - left + 6} height={bottom} />
        </clipPath>
      </defs>
      <rect class="paper" width={width} height={height} />
      {boxes.map(({ lane, top, height }) => (
        <rect key={top} class={`lane ${lane.kind}`} x="-1" y={top} width={width + 2} height={height} />
      ))}
      {ticks.map((time, index) => (
        <g key={time}>
          <path class="grid" d={`M${x(time)},22V${bottom}`} />
          <text class="quiet" x={x(time)} y="17" text-anchor={anchorAt(x(time), `${tickWords(time)} ms`)}>
            {index % labelEvery === 0 && `${tickWords(time)} ms`}
          </text>
        </g>
      ))}
      <g clip-path={`url(#${chart}-view)`}>
        <Overlaps timeline={timeline} boxes={boxes} x={x} chart={chart} />
        {timeline.messages.map((message, index) => (
          <MessageLine key={index} message={message} boxes={boxes} x={x} />
        ))}
        {rule(brokenAt, "broken-at")}
        {boxes.map((box) => (
          <g key={box.top}>
            <LaneBars box={box} x={x} timeline={timeline} chart={chart} />
            <LaneMoments box={box} x={x} timeline={timeline} />
          </g>
        ))}
        {rule(cursor, "cursor")}
      </g>
      {boxes.map(({ name, nameY }) => (
        <g key={nameY} class="name">
          {name.map((line, row) => (
            <text key={row} x="8" y={nameY + row * NAME_HEIGHT}>
              {line}
            </text>
          ))}
        </g>
      ))}
      <Steps story={story} x={x} />
      <OverlapLabel overlaps={overlaps} near={brokenAt ?? cursor ?? 0} x={x} y={bottom + 15} />
      {clock && (
        <text class="quiet" x="8" y={clockTop + 16}>
          0 ms is {dateAndTime(clock, 0).join(" ")}
        </text>
      )}
      <g transform={`translate(0,${legendTop})`}>{legend.items}</g>
    </svg>
  );
}
