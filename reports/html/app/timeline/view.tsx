import { scaleLinear } from "d3-scale";
import { useMemo, useRef } from "preact/hooks";
import { openingRange, type Range, wholeRange } from "../../../timeline/opening.js";
import { useWidth } from "../use-width.js";
import { Chart, type ChartProps } from "./chart.js";
import { gutterOf } from "./layout.js";
import { saveSvg } from "./save-svg.js";
import { useTip } from "./tip.js";
import { useZoom } from "./use-zoom.js";

function padded([start, end]: Range): Range {
  const length = end - start || 1;
  return [start - length * 0.015, start + length * 1.04];
}

/** A timeline to explore, by pointer or keyboard, and to save as `fileName`.svg. */
export function TimelineView(props: ChartProps & { fileName: string }) {
  const { timeline, story = [], brokenAt, fileName } = props;
  const viewport = useRef<HTMLDivElement>(null);
  const width = useWidth(viewport, 900);
  const { handlers, tip } = useTip();

  const all = padded(wholeRange(timeline, story));
  const first = padded(openingRange(timeline, story, brokenAt));
  const whole = useMemo(() => scaleLinear(all, [gutterOf(timeline, width) || 18, width - 8]), [timeline, width]);
  const { x, show, zoomBy, panBy } = useZoom(viewport, whole, first);

  const keys: Record<string, () => void> = {
    "+": () => zoomBy(2, brokenAt),
    "=": () => zoomBy(2, brokenAt),
    "-": () => zoomBy(0.5, brokenAt),
    "0": () => show(first),
    ArrowLeft: () => panBy(-0.2),
    ArrowRight: () => panBy(0.2),
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : keys[event.key];
    if (action) event.preventDefault();
    action?.();
  };
  const save = (): void => {
    const svg = viewport.current?.querySelector("svg");
    if (svg) saveSvg(svg, fileName);
  };

  return (
    <figure class="timeline">
      <div class="tools">
        <span class="quiet">Drag or ← → to pan. Ctrl + wheel or + − to zoom.</span>
        <button type="button" aria-label="Zoom in" onClick={keys["+"]}>
          +
        </button>
        <button type="button" aria-label="Zoom out" onClick={keys["-"]}>
          −
        </button>
        <button type="button" onClick={keys["0"]}>
          Reset
        </button>
        <button type="button" onClick={() => show(all)}>
          Show all
        </button>
        <button type="button" onClick={save}>
          Save as SVG
        </button>
      </div>
      <div
        ref={viewport}
        class="frame"
        role="application"
        aria-label="Timeline. Plus and minus zoom, the arrow keys pan, and 0 resets."
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes keys
        tabIndex={0}
        onKeyDown={onKeyDown}
        {...handlers}
      >
        <Chart {...props} x={x} width={width} />
      </div>
      {tip}
      {timeline.notes.length > 0 && <figcaption class="quiet">{timeline.notes.join(" ")}</figcaption>}
    </figure>
  );
}
