import { scaleLinear } from "d3-scale";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count } from "../../../../lab/model/words.js";
import { Chart, type ChartProps } from "./chart.js";
import { textWidth } from "./layout.js";
import { saveSvg } from "./save-svg.js";
import { type Range, useZoom } from "./use-zoom.js";

function padded([start, end]: Range): Range {
  const length = Math.max(end - start, 1);
  return [start - length * 0.015, start + length * 1.04];
}

/** From the story's first line to a little past its last, with the overlap if that is not much longer. */
function storyRange({ timeline, story = [], brokenAt }: ChartProps): Range {
  if (brokenAt === undefined) return [0, timeline.end];
  const start = Math.max(0, Math.min(brokenAt, story[0]?.timeMs ?? 0));
  const overlapEnd = timeline.overlaps.find(({ start, end }) => start <= brokenAt && brokenAt <= end)?.end ?? brokenAt;
  const lead = Math.max(brokenAt - start, (overlapEnd - brokenAt) / 3, 10);
  const end = Math.max(Math.min(overlapEnd, brokenAt + 3 * lead), story.at(-1)?.timeMs ?? 0);
  return [start, Math.min(timeline.end, end + 0.25 * lead)];
}

/** A timeline to explore, by pointer or keyboard, and to save as `fileName`.svg. */
export function TimelineView(props: ChartProps & { fileName: string }) {
  const { timeline, brokenAt, fileName } = props;
  const viewport = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(900);
  const [tip, setTip] = useState<{ text: string; left: number; top: number }>();
  useLayoutEffect(() => {
    const measure = (): void => setWidth((known) => viewport.current?.clientWidth || known);
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    if (viewport.current) observer.observe(viewport.current);
    measure();
    return () => observer.disconnect();
  }, []);

  const all = padded([0, timeline.end]);
  const first = padded(storyRange(props));
  const whole = useMemo(() => {
    const names = Math.max(...timeline.lanes.map(({ name }) => textWidth(name)), 30) + 24;
    return scaleLinear(all, [Math.min(names, width / 4), width - 8]);
  }, [timeline, width]);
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
  const point = ({ target, clientX, clientY }: PointerEvent): void => {
    const text = target instanceof Element && target.closest("[data-tip]")?.getAttribute("data-tip");
    setTip(text ? { text, left: Math.max(4, Math.min(clientX + 12, innerWidth - 350)), top: clientY + 16 } : undefined);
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
        onPointerMove={point}
        onPointerDown={point}
        onPointerLeave={({ pointerType }) => pointerType === "touch" || setTip(undefined)}
        onBlur={() => setTip(undefined)}
      >
        <Chart {...props} x={x} width={width} />
      </div>
      {tip && (
        <div class="tip" role="tooltip" style={{ left: `${tip.left}px`, top: `${tip.top}px` }}>
          {tip.text}
        </div>
      )}
      {timeline.omitted > 0 && (
        <figcaption class="quiet">
          This history is long, so {count(timeline.omitted, "item")} far from the finding are not drawn.
        </figcaption>
      )}
    </figure>
  );
}
