import { faultClause, serversIn } from "../../../lab/explain/fault-words.js";
import type { CommandEvent } from "../../../lab/model/history.js";
import { capitalised } from "../../../lab/model/words.js";
import type { FaultSpan } from "../../../lab/trial/trial.js";
import { crashMoments, waitBars, workMoments } from "../../../reports/timeline/clients.js";
import { markItems } from "../../../reports/timeline/servers.js";
import { leftAt, type Recording } from "./recording.js";

interface Line {
  time: number;
  text: string;
  kind?: "fault" | "violation";
}

/** One step of the player: all that is worth telling about one instant. */
export interface Beat {
  time: number;
  lines: Line[];
}

/** Items in order of time, with those alike and within `windowMs` of the first as one group. */
function volleys<Item extends { time: number }>(items: Item[], windowMs: number, likeness: (item: Item) => string) {
  const groups: [Item, ...Item[]][] = [];
  const open = new Map<string, [Item, ...Item[]]>();
  for (const item of items.toSorted((first, second) => first.time - second.time)) {
    const group = open.get(likeness(item));
    if (group && item.time - group[0].time <= windowMs) group.push(item);
    else {
      const fresh: [Item] = [item];
      groups.push(fresh);
      open.set(likeness(item), fresh);
    }
  }
  return groups.map((group) => ({ first: group[0], group, time: (group.at(-1) ?? group[0]).time }));
}

/** A try that goes as the client's last did is not told again. A grant or a renewal always is. */
function commandLines(recording: Recording): Line[] {
  const { trial, commands, holds } = recording;
  const told = new Set<string>();
  const likeness = ({ client, args }: CommandEvent): string => `${client} ${args}`;
  return volleys(commands, trial.history.roundTripMs, likeness).flatMap(({ first, group, time }) => {
    const { client } = first;
    const answers = [...new Set(group.map((command) => recording.replyTo(command)))].sort().map((reply) => {
      const nodes = group.filter((command) => recording.replyTo(command) === reply).map(({ node }) => node);
      return trial.lock.nodes === 1 ? reply : `${reply} from ${serversIn(nodes.sort(), trial.lock.nodes)}`;
    });
    const entered = holds.filter((hold) => hold.client === client && hold.start <= time);
    const isHolderChange = entered.some(({ end }) => end > time) && first.changes.length > 0;
    const isGrant = holds.some((hold) => hold.client === client && hold.grant.time === first.time);
    const attempt = [client, entered.length, first.args.slice(0, 2), answers].join();
    if (told.has(attempt) && !isHolderChange && !isGrant) return [];
    told.add(attempt);
    return [{ time, text: `Redis runs ${client}'s \`${recording.wordsFor(first)}\` → ${answers.join("; ")}` }];
  });
}

function lossLines({ trial, holds }: Recording): Line[] {
  const granted = new Set(holds.flatMap(({ grant }) => grant.marks));
  const unused = trial.marks.flatMap((mark) =>
    mark.end?.by === "expiry" && !granted.has(mark)
      ? [{ time: mark.end.time, detail: `${mark.writer}'s key expires` }]
      : [],
  );
  const lost = markItems(trial, holds).flatMap(({ item }) => ("time" in item ? [item] : []));
  return volleys([...unused, ...lost], trial.history.roundTripMs, ({ detail }) => detail).map(
    ({ first, group, time }) => ({
      time,
      text: trial.lock.nodes === 1 ? first.detail : `${first.detail} on ${group.length} of ${trial.lock.nodes} servers`,
    }),
  );
}

function waitLines({ trial }: Recording): Line[] {
  const introduced = (name: string): string =>
    trial.calls.some(({ client, began }) => client === name && began.probe) ? `The lab's fresh client ${name}` : name;
  return waitBars(trial).flatMap(({ lane: { name }, item: { start, end } }) => [
    { time: start, text: `${introduced(name)} asks for the lock` },
    ...(trial.calls.some((call) => call.client === name && !call.entered && call.returned?.time === end)
      ? [{ time: end, text: `${name} gives up` }]
      : []),
  ]);
}

function stayLines({ holds }: Recording): Line[] {
  return holds.flatMap((hold) => {
    const { client, start, enter, exit } = hold;
    return [
      { time: start, text: `${client} enters${enter.token === undefined ? "" : ` with token ${enter.token}`}` },
      ...workMoments([hold]).map(({ item }) => ({ time: item.time, text: item.detail })),
      ...(exit ? [{ time: leftAt(hold), text: `${client} ${exit.how === "done" ? "leaves" : "stops its work"}` }] : []),
    ];
  });
}

function healWords({ fault, nodes }: FaultSpan, all: number): string {
  if (fault.kind === "pause") return `${fault.client} wakes`;
  if ("client" in fault || fault.kind === "replication-lag") return `The ${fault.kind.replace("-", " ")} ends`;
  return `The outage of ${serversIn(nodes, all)} ends`;
}

function faultLines({ trial }: Recording): { struck: Line[]; healed: Line[] } {
  const struck = [
    ...trial.faults.map((span) => ({ time: span.start, text: capitalised(faultClause(span, trial.lock.nodes)) })),
    ...crashMoments(trial).map(({ item }) => ({ time: item.time, text: item.detail })),
  ];
  const healed = trial.faults
    .filter(({ start, end }) => end > start)
    .map((span) => ({ time: span.end, text: healWords(span, trial.lock.nodes) }));
  return { struck: struck.map((line) => ({ ...line, kind: "fault" })), healed };
}

/** The first beat is the moment before anything happens. */
export function beatsOf(recording: Recording): [Beat, ...Beat[]] {
  const { trial, run } = recording;
  const { struck, healed } = faultLines(recording);
  const violations = run.findings.map(({ time, check, story, summary }): Line => {
    const climax = story.at(-1);
    // That story ends in a bare command, which the line before has already told.
    const what = check === "foreign-release" ? summary.replace(/\.$/, "") : `${climax?.client ?? ""} ${climax?.text}`;
    return { time, kind: "violation", text: `${check}: ${what}` };
  });
  // In the order in which lines of one instant are told.
  const lines = [
    ...healed,
    ...commandLines(recording),
    ...stayLines(recording),
    ...struck,
    ...lossLines(recording),
    ...waitLines(recording),
    ...violations,
  ];
  const opening = { time: trial.origin - trial.history.roundTripMs / 10, text: "Nothing has happened yet" };
  return [
    { time: opening.time, lines: [opening] },
    ...volleys(lines, 0, () => "").map(({ time, group }) => ({ time, lines: group })),
  ];
}

/** Position 2.5 is halfway from beat 2 to beat 3. */
export function timeAt(beats: readonly Beat[], position: number): number {
  const from = beats[Math.floor(position)]?.time ?? 0;
  return from + (position % 1) * ((beats[Math.ceil(position)]?.time ?? from) - from);
}
