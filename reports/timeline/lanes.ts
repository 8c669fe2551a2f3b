import type { Bar, Lane, Moment, Placed } from "./model.js";

export function lanesOf(items: readonly Placed<Bar | Moment | undefined>[]): Lane[] {
  const lanes = new Map<string, Lane>();
  for (const { lane: place, item } of items) {
    const id = `${place.kind} ${place.name}`;
    const lane = lanes.get(id) ?? { ...place, bars: [], moments: [] };
    lanes.set(id, lane);
    if (item && "time" in item) lane.moments.push(item);
    else if (item) lane.bars.push(item);
  }
  return [...lanes].sort(([first], [second]) => (first < second ? -1 : 1)).map(([, lane]) => lane);
}
