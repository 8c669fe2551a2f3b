import type { Overlap } from "../../../../lab/model/excerpt.js";
import { listed } from "../../../../lab/model/words.js";
import { lengthWords, textWidth, whenWords } from "../../../timeline/labels.js";
import type { Timeline } from "../../../timeline/model.js";
import { type Scale, visible } from "./lane.js";
import type { LaneBox } from "./layout.js";
import { BarShape } from "./shapes.js";

/** Enough to show on both sides of the red line. */
const MIN_WIDTH = 12;

function placeOf({ start, end }: Overlap, x: Scale): { x: number; width: number } | undefined {
  const place = visible(x, start, end);
  return place && place.width < MIN_WIDTH ? { x: (x(start) + x(end) - MIN_WIDTH) / 2, width: MIN_WIDTH } : place;
}

interface Props {
  timeline: Timeline;
  boxes: readonly LaneBox[];
  x: Scale;
  chart: string;
}

/** Hatches the lanes of those who were inside together. */
export const Overlaps = ({ timeline: { overlaps, clock }, boxes, x, chart }: Props) => (
  <>
    {overlaps.map((overlap, index) => {
      const { start, end, clients } = overlap;
      const place = placeOf(overlap, x);
      const hit = boxes.filter(({ lane }) => lane.kind === "client" && clients.includes(lane.name));
      const who = clients.length > 8 ? `${clients.length} clients` : listed(clients);
      return (
        place && (
          <g key={index} data-tip={`Overlap: too many inside (${who})\n${whenWords(clock, start, end)}`}>
            {hit.map(({ top, height }) => (
              <BarShape key={top} kind="overlap" y={top} height={height} chart={chart} {...place} />
            ))}
          </g>
        )
      );
    })}
  </>
);

/** Says how long the overlap nearest to a moment lasted, since a short one is drawn wider than it was. */
export function OverlapLabel({ overlaps, near, x, y }: { overlaps: Overlap[]; near: number; x: Scale; y: number }) {
  const distanceOf = ({ start, end }: Overlap): number => Math.max(start - near, near - end, 0);
  const [overlap] = overlaps.toSorted((first, second) => distanceOf(first) - distanceOf(second));
  const place = overlap && placeOf(overlap, x);
  if (!place) return null;
  const { start, end } = overlap;
  const [left = 0, right = 0] = x.range();
  const widened = x(end) - x(start) < MIN_WIDTH ? ", drawn wider" : "";
  const words = end > start ? `overlap of ${lengthWords(start, end)}${widened}` : "overlap at this moment";
  return (
    <text class="by-overlap" x={Math.max(4, Math.min(Math.max(place.x, left), right - textWidth(words)))} y={y}>
      {words}
    </text>
  );
}
