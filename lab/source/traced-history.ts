import type { CommandEvent, History } from "../model/history.js";
import { type CodeEvent, type CodeSite, packageOf } from "../model/source.js";
import type { Bundle } from "../sandbox/bundle.js";
import { isScript } from "../trial/commands.js";
import { addTo } from "../trial/spans.js";
import { RAW_BYTES } from "./client-hooks.js";
import { CODE_MAPS, type CodeMap, type Original } from "./code-map.js";
import { helpersAmong, siteOf } from "./sites.js";
import type { TraceNote } from "./tracer.js";

/** How a service knows, in what a client was asked for, the commands that its history will have. */
export interface RequestReader {
  /** None for a handshake. */
  commandsIn(words: string[]): string[][];
  /** For a lock that writes to a socket itself. */
  commandsInBytes?(bytes: string): string[][];
  /** What a request and its command have in common. */
  identity(args: string[]): string;
}

/** Enough to name a command, and none of its values. */
const naming = (args: string[]): string[] => args.slice(0, isScript({ args }) ? 4 : 2).map((word) => word.slice(0, 80));

const stepOf = (args: string[]): string => args[isScript({ args }) ? 1 : 0] ?? "";

type Stack = [Original, ...Original[]];

interface Located extends Omit<TraceNote, "positions" | "words"> {
  stack: Stack;
  args?: string[];
}

function stackOf({ positions, words }: TraceNote, map: CodeMap): Stack | undefined {
  const all = positions.flatMap((position) => map.originalOf(position) ?? []);
  // The package that writes to the socket is the client.
  const client = words?.[0] === RAW_BYTES && all[0] ? packageOf(all[0].file)?.folder : undefined;
  const [innermost, ...callers] = all.filter((frame) => !client || packageOf(frame.file)?.folder !== client);
  return innermost && [innermost, ...callers];
}

/** A trial has many notes and few stacks, so notes from one place share theirs. */
function locate(notes: readonly TraceNote[], map: CodeMap, reader: RequestReader): Located[] {
  const stacks = new Map<string, Stack | undefined>();
  return notes.flatMap((note): Located[] => {
    const { positions, words, ...rest } = note;
    const isRaw = words?.[0] === RAW_BYTES;
    const place = JSON.stringify([positions, isRaw, words === undefined]);
    if (!stacks.has(place)) stacks.set(place, stackOf(note, map));
    const stack = stacks.get(place);
    if (!stack) return [];
    if (!words) return [{ ...rest, stack }];
    const commands = isRaw ? reader.commandsInBytes?.(words.join("")) : reader.commandsIn(words);
    return (commands ?? []).map((args) => ({ ...rest, stack, args }));
  });
}

/** For each command, the index of the request that it came from. Of alike requests, that is the next to be answered. */
function requestFinder(
  events: readonly Located[],
  { identity }: RequestReader,
): (command: CommandEvent) => number | undefined {
  const alike = new Map<string, number[]>();
  for (const [index, { client, args }] of events.entries())
    if (args) addTo(alike, `${client} ${identity(args)}`, index);
  const hasRun = new Set<number>();
  return ({ client, args, time, doubtMs = 0 }) => {
    const similar = (alike.get(`${client} ${identity(args)}`) ?? []).filter(
      (index) => (events[index] as Located).time <= time + doubtMs,
    );
    // Two scripts can take the same arguments.
    const same = similar.filter((index) => stepOf(events[index]?.args ?? []) === stepOf(args));
    const made = isScript({ args }) && same.length > 0 ? same : similar;
    const untilOf = (index: number): number => events[index]?.until ?? Number.MAX_VALUE;
    const awaited = made
      .filter((index) => untilOf(index) >= time)
      .sort((first, second) => untilOf(first) - untilOf(second));
    const isFresh = (index: number): boolean => !hasRun.has(index);
    // Else it is one that its client has stopped waiting for, or has sent again.
    const found = awaited.find(isFresh) ?? made.findLast(isFresh) ?? awaited[0];
    if (found !== undefined) hasRun.add(found);
    return found;
  };
}

/** Kept apart from each trace, which is saved and must not name this machine's folders. */
const HELPERS = new WeakMap<object, ReadonlySet<string>>();

/** The functions that a history's trace took for helpers. */
export const helpersIn = ({ trace }: History): ReadonlySet<string> | undefined => trace && HELPERS.get(trace);

/** The history with its trace, and with each command pointing at its request there. */
export function withTrace(
  history: History,
  notes: readonly TraceNote[],
  bundle: Bundle,
  reader: RequestReader,
): History {
  const map = CODE_MAPS.get(bundle);
  if (!map || history.problem) return history;
  const latest = new Map(notes.map((note) => [`${note.client} ${note.id}`, note]));
  const inTime = [...latest.values()].filter(({ time }) => time <= history.endTime);
  const located = locate(inTime, map, reader).sort(
    (first, second) => first.time - second.time || (first.order ?? 0) - (second.order ?? 0),
  );
  for (const { stack, args } of located) if (args) for (const { file } of stack) map.senders.add(file);
  const helpers = helpersAmong(
    located.flatMap(({ stack, args }) => (args ? [{ stack, step: stepOf(args) }] : [])),
    map.helpers,
  );
  const sites = new Map<string, number>();
  const ofStacks = new Map<Stack, number>();
  const events = located.map(({ id: _, order: __, stack, args, ...event }): CodeEvent => {
    if (!ofStacks.has(stack)) {
      const site = JSON.stringify(siteOf(stack, args ? helpers : new Set(), map));
      if (!sites.has(site)) sites.set(site, sites.size);
      ofStacks.set(stack, sites.get(site) as number);
    }
    return { ...event, ...(args && { args: naming(args) }), site: ofStacks.get(stack) as number };
  });
  const trace = { sites: [...sites.keys()].map((site): CodeSite => JSON.parse(site)), events };
  HELPERS.set(trace, helpers);
  const requestOf = requestFinder(located, reader);
  return {
    ...history,
    events: history.events.map((event) => {
      const request = event.type === "command" ? requestOf(event) : undefined;
      return request === undefined ? event : { ...event, request };
    }),
    trace,
  };
}
