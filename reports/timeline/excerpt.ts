import type { Excerpt } from "../../lab/model/excerpt.js";
import type { History } from "../../lab/model/history.js";
import { count } from "../../lab/model/words.js";
import { onClient } from "./clients.js";
import { lanesOf } from "./lanes.js";
import type { Bar, Moment, Placed, Timeline } from "./model.js";

const fileOf = (place: string): string => place.slice(0, place.lastIndexOf(":"));

/** A hold with no release is a moment, since the log does not say how long it lasted. */
function holdItems({ events }: History, { key, places }: Excerpt): Placed<Bar | Moment>[] {
  const exits = new Map(events.flatMap((event) => (event.type === "exit" ? [[event.call, event.time]] : [])));
  const hasSeveralFiles = new Set(places.map(({ acquired }) => fileOf(acquired))).size > 1;
  return events.flatMap((event): Placed<Bar | Moment>[] => {
    if (event.type !== "enter") return [];
    const { client, call, time, token } = event;
    const { acquired = "", released } = places[call] ?? {};
    const withToken = token === undefined ? "" : `, token ${token}`;
    const more = `${withToken}${hasSeveralFiles ? `, in ${fileOf(acquired)}` : ""}`;
    const end = exits.get(call);
    if (end === undefined) {
      const detail = `${client} acquires ${key}${withToken} (${acquired}). The log has no release, so how long it stayed is unknown.`;
      return [onClient<Moment>(client, { kind: "unreleased", time, label: `no release${more}`, detail })];
    }
    const detail = `${client} holds ${key}${withToken} (${acquired} to ${released})`;
    return [onClient<Bar>(client, { kind: "inside", start: time, end, label: `inside${more}`, detail })];
  });
}

/** Where the other holds lie, so that a busy stretch does not look idle. */
const leftOutBars = ({ key, leftOut }: Excerpt, endTime: number): Placed<Bar>[] =>
  leftOut
    .filter(({ start, end }) => end >= -0.05 * endTime && start <= 1.05 * endTime)
    .map(({ start, end, holds }) => {
      const label = count(holds, "more hold");
      const item: Bar = { kind: "rest", start, end, label, detail: `${label} of ${key}, somewhere in this stretch` };
      return { lane: { kind: "rest", name: "not drawn" }, item };
    });

function notesOn({ key, places, leftOut, skewMs }: Excerpt): string[] {
  const all = leftOut.reduce((sum, { holds }) => sum + holds, places.length);
  return [
    ...(all > places.length ? [`This shows ${places.length} of the ${count(all, "hold")} of ${key}.`] : []),
    ...(skewMs > 0 ? [`An overlap that --skew ${skewMs}ms explains is not hatched.`] : []),
  ];
}

/** The holds around one finding of a log. */
export const excerptTimeline = (history: History, excerpt: Excerpt): Timeline => ({
  origin: 0,
  end: history.endTime,
  clock: excerpt.clock,
  lanes: lanesOf([...holdItems(history, excerpt), ...leftOutBars(excerpt, history.endTime)]),
  overlaps: excerpt.overlaps,
  messages: [],
  notes: notesOn(excerpt),
});
