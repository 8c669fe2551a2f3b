import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Range } from "../../../timeline/opening.js";
import type { Scale } from "./lane.js";

/** Zoom and pan over `whole`, starting at `first`. The plain wheel is left to scroll the page. */
export function useZoom(viewport: RefObject<HTMLElement | null>, whole: Scale, first: Range) {
  const [transform, setTransform] = useState(zoomIdentity);
  const [left = 0, right = 0] = whole.range();
  const behaviour = useMemo(() => {
    const extent: [[number, number], [number, number]] = [
      [left, 0],
      [right, 1],
    ];
    return zoom<HTMLElement, unknown>()
      .extent(extent)
      .translateExtent(extent)
      .scaleExtent([1, Math.max(1, whole.invert(right) - whole.invert(left)) * 1000])
      .filter((event: MouseEvent) => (event.type === "wheel" ? event.ctrlKey || event.metaKey : !event.button))
      .wheelDelta(({ deltaY }: WheelEvent) => -Math.max(-40, Math.min(40, deltaY)) / 80)
      .on("zoom", (event: D3ZoomEvent<HTMLElement, unknown>) => setTransform(event.transform));
  }, [whole]);

  const show = ([start, end]: Range): void => {
    const scale = (right - left) / (whole(end) - whole(start));
    const wanted = zoomIdentity.translate(left - scale * whole(start), 0).scale(scale);
    if (viewport.current) behaviour.transform(select(viewport.current), wanted);
  };
  useLayoutEffect(() => {
    if (viewport.current) select(viewport.current).call(behaviour);
    show(first);
  }, [behaviour, ...first]);

  return {
    x: transform.rescaleX(whole),
    show,
    /** Keeps `time` where it is if that is in view, and otherwise the middle. */
    zoomBy(factor: number, time = Number.NaN): void {
      const at = transform.applyX(whole(time));
      const centre = at >= left && at <= right ? at : (left + right) / 2;
      if (viewport.current) behaviour.scaleBy(select(viewport.current), factor, [centre, 0]);
    },
    panBy(share: number): void {
      if (viewport.current) behaviour.translateBy(select(viewport.current), (-share * (right - left)) / transform.k, 0);
    },
  };
}
