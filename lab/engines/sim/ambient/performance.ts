import type { PerformanceEntry } from "node:perf_hooks";
import { interceptNew } from "../../../sandbox/wall-clock.js";
import { type Actor, running } from "../actor.js";
import { patch } from "./patch.js";

/** A time, or the name of a mark. */
type Moment = number | string | undefined;
type Span = { start?: Moment; end?: Moment; duration?: number };

const entries = new WeakMap<Actor, PerformanceEntry[]>();

const entriesOf = (actor: Actor, name?: string, type?: string): PerformanceEntry[] =>
  (entries.get(actor) ?? []).filter(
    (entry) => entry.name === (name ?? entry.name) && entry.entryType === (type ?? entry.entryType),
  );

function add(actor: Actor, entry: PerformanceEntry): PerformanceEntry {
  if (!entries.get(actor)?.push(entry)) entries.set(actor, [entry]);
  return entry;
}

/** Each client has its own marks and measures, on its own clock. */
export function patchPerformanceEntries(): void {
  interceptNew("PerformanceMark", (construct, [name, options]) =>
    construct([name, { startTime: performance.now(), ...(options as object) }]),
  );
  patch(performance, "mark", (actor, ...args: unknown[]) => add(actor, Reflect.construct(PerformanceMark, args)));

  const measure = performance.measure.bind(performance);
  const clearMeasures = performance.clearMeasures.bind(performance);
  patch(performance, "measure", (actor, name: string, from?: string | Span, to?: string) => {
    // Node throws for a name that is no mark.
    const timeOf = (moment: Moment): Moment =>
      typeof moment === "string" ? (entriesOf(actor, moment, "mark").at(-1)?.startTime ?? moment) : moment;
    const span: Span = typeof from === "object" ? { end: to, ...from } : { start: from, end: to };
    const endsNow = span.start === undefined || span.duration === undefined;
    const end = timeOf(span.end) ?? (endsNow ? performance.now() : undefined);
    const entry = measure(name, { ...span, start: timeOf(span.start), end });
    clearMeasures(name);
    return add(actor, entry);
  });

  const inOrder = (actor: Actor, name?: string, type?: string): PerformanceEntry[] =>
    entriesOf(actor, name, type).sort((first, second) => first.startTime - second.startTime);
  patch(performance, "getEntries", (actor) => inOrder(actor));
  patch(performance, "getEntriesByName", inOrder);
  patch(performance, "getEntriesByType", (actor, type: string) => inOrder(actor, undefined, type));
  for (const [method, type] of Object.entries({ clearMarks: "mark", clearMeasures: "measure" })) {
    patch(performance, method, (actor, name?: string) => {
      const cleared = new Set(entriesOf(actor, name, type));
      const kept = entriesOf(actor).filter((entry) => !cleared.has(entry));
      entries.set(actor, kept);
    });
  }
}

/** An event that Node makes by itself is stamped when it is first asked, which a listener does at once. */
export function patchEventStamps(): void {
  const stamps = new WeakMap<object, number>();
  const stamp = (event: object): object => {
    if (running.actor && !stamps.has(event)) stamps.set(event, performance.now());
    return event;
  };
  const real = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp")?.get;
  Object.defineProperty(Event.prototype, "timeStamp", {
    get() {
      return stamps.get(stamp(this)) ?? real?.call(this);
    },
  });
  for (const name of ["Event", "CustomEvent"]) interceptNew(name, (construct, args) => stamp(construct(args)));
}
