import type { FaultKind } from "../model/fault-kinds.js";
import type { CheckName, Finding, StoryLine } from "../model/finding.js";
import type { CommandEvent, ExitEvent } from "../model/history.js";
import { isAliveAt, type Mark } from "../model/marks.js";
import { fromBytes, leaseWords, shortened, toMicroseconds } from "../model/words.js";
import type { Hold } from "../trial/claims.js";
import { isReplaced, nodesOf } from "../trial/grants.js";
import type { Trial } from "../trial/trial.js";
import { commandLines } from "./command-lines.js";
import type { Explanation, StoryMoment } from "./explanation.js";
import { exchangeWords, faultClause, serversIn } from "./fault-words.js";
import { nameOf } from "./holder-names.js";
import { resentWrites } from "./resends.js";
import { grantingCommand, requestOf } from "./suspects.js";

const MAX_LINES = 24;
const LIVENESS: readonly CheckName[] = ["stuck", "hang", "unavailable", "unfair", "unreleased"];

const LASTING_FAULTS: Partial<Record<FaultKind, string>> = {
  reset: "resetting of connections",
  "server-error": "refusal of commands",
  "member-partition": "partition of the member",
  "server-stall": "stall",
  "server-down": "outage",
  "restart-empty": "outage",
  "replication-lag": "replication lag",
};

const EXITS: Record<ExitEvent["how"], string> = {
  done: "finishes its work",
  aborted: "stops: its signal is aborted",
  invalid: "stops: isValid() is false",
  refused: "stops: the stock refuses it",
  threw: "leaves with an error",
};

/** The events that lead to a finding, in plain sentences. */
export function storyOf(
  finding: Pick<Finding, "check" | "cause" | "time">,
  explanation: Explanation,
  trial: Trial,
  holds: readonly Hold[],
): StoryLine[] {
  const { since, climax } = explanation;
  const cast = new Set(explanation.clients);
  const told = holds.filter(
    (hold) => cast.has(hold.client) && hold.call.end >= since && hold.grant.time <= finding.time,
  );
  const isKept = (line: StoryMoment): boolean =>
    // The climax tells what happened at that very moment.
    line.time < finding.time || (line.time === finding.time && line.client !== climax.client);
  const held = told.flatMap((hold) => holdLines(hold, holds, finding.check, trial)).filter(isKept);
  const losses = told.flatMap((hold) => lossLines(hold, trial));
  const isNew = ({ command }: StoryMoment): boolean =>
    !command || ![...held, ...losses].some((line) => line.command === command);
  const main = [...held, ...(explanation.asides ?? []).filter(isNew)];
  const last = { time: finding.time, ...climax };
  // Where the lab cannot explain, the reader gets every command.
  const all = ["unknown", "refused"].includes(finding.cause);
  const start = Math.min(since, ...told.map(({ call }) => call.began.time));
  const scope = { clients: [...cast], holds: told, during: { start, end: finding.time }, all };
  // In the order in which lines of one instant are told.
  const lines = [
    ...healLines(trial),
    ...(LIVENESS.includes(finding.check) ? callLines(trial, cast, since) : []),
    ...main,
    ...trial.faults.map((span) => ({ time: span.start, text: `⚡ ${faultClause(span, trial.lock.nodes)}` })),
    ...commandLines([...main, ...losses, last], scope, trial),
    ...losses,
  ]
    .filter(isKept)
    .sort((first, second) => first.time - second.time);
  const timed = ({ time, client, text, command, event = requestOf(command, trial) }: StoryMoment): StoryLine => {
    const source = trial.history.trace?.sites[event?.site ?? -1]?.source;
    return {
      timeMs: Math.max(0, Math.round(time - trial.origin)),
      exactMs: toMicroseconds(time - trial.origin),
      ...(client && { client }),
      text,
      ...(source && { source }),
    };
  };
  return [...abridged(lines).map(timed), { ...timed(last), violation: true }];
}

function abridged(lines: StoryMoment[]): StoryMoment[] {
  if (lines.length <= MAX_LINES) return lines;
  const gap = { time: lines[MAX_LINES / 2]?.time ?? 0, text: `… ${lines.length - MAX_LINES} more events` };
  return [...lines.slice(0, MAX_LINES / 2), gap, ...lines.slice(-MAX_LINES / 2)];
}

function healLines({ faults }: Trial): StoryMoment[] {
  return faults
    .filter(({ start, end }) => end > start)
    .map(({ fault, end: time }) =>
      fault.kind === "pause"
        ? { time, client: fault.client, text: "wakes" }
        : { time, text: `the ${LASTING_FAULTS[fault.kind] ?? fault.kind} ends` },
    );
}

function callLines(trial: Trial, cast: Set<string>, since: number): StoryMoment[] {
  return (
    trial.calls
      // What a cancelled call sent may run after it has settled.
      .filter(({ client, end, cancel }) => cast.has(client) && (end >= since || cancel))
      .flatMap(({ client, began, returned, entered }) => {
        const asks = {
          time: began.time,
          client,
          text: `${began.probe ? "is a fresh client, and " : ""}asks for ${began.key}`,
        };
        if (!returned || (entered && !returned.error)) return [asks];
        const why = returned.error ? `: "${shortened(returned.error, 80)}"` : "";
        return [asks, { time: returned.time, client, text: `${entered ? "gets an error" : "gives up"}${why}` }];
      })
  );
}

/** When its grant was written, which is later than the time that the checks go by where they are in doubt. */
const writtenAt = ({ grant, call, start }: Hold): number =>
  Math.min(start, ...grant.marks.flatMap(({ writes }) => writes.filter((time) => time >= call.began.time)));

/** Whether its mark was a place in a queue at first: it entered only once an earlier holder's had gone. */
function hasQueued(hold: Hold, holds: readonly Hold[], { lock }: Trial): boolean {
  const [{ call, start }, time] = [hold, writtenAt(hold)];
  const wasAhead = ({ writes: [written = Infinity], end }: Mark): boolean =>
    written < time && end !== undefined && time < end.time && end.time <= start;
  const isRival = (other: Hold): boolean => other.call !== call && other.call.key === call.key;
  return (
    lock.nodes === 1 && lock.permits === 1 && holds.some((other) => isRival(other) && other.grant.marks.some(wasAhead))
  );
}

/** Nothing where the servers cannot tell which of a client's calls it granted. */
function ownGrant(hold: Hold, holds: readonly Hold[], trial: Trial): CommandEvent | undefined {
  const command = hold.grant.isGuess ? undefined : grantingCommand(hold, trial);
  const others = holds.filter((other) => other !== hold && other.grant.marks.includes(hold.grant.marks[0] as Mark));
  return others.some((other) => grantingCommand(other, trial) === command) ? undefined : command;
}

function holdLines(hold: Hold, holds: readonly Hold[], check: CheckName, trial: Trial): StoryMoment[] {
  const { grant, enter, read, write, exit } = hold;
  const client = nameOf(hold, trial);
  const lease = grant.marks[0]?.lease;
  const command = ownGrant(hold, holds, trial);
  // Some locks give the key its expiry in a second command.
  const leasing =
    lease &&
    trial
      .commandsOf(hold.client, { start: lease.since, end: lease.since })
      .findLast(({ changes }) => changes.length > 0);
  const isLeasedLater = command && leasing && leasing.time > command.time && leasing.node === command.node;
  const details = [
    lease && !isLeasedLater ? leaseWords(lease.ms) : grant.marks.length > 0 && `no expiry${lease ? " yet" : ""}`,
    lease && trial.lock.nodes > 1 && `on ${serversIn(nodesOf(grant.marks), trial.lock.nodes)}`,
    enter.token !== undefined && `token ${enter.token}`,
  ].filter(Boolean);
  const what = `${hold.call.key}${details.length > 0 ? ` (${details.join(", ")})` : ""}`;
  const isSlowToEnter =
    lease !== undefined &&
    (isLeasedLater ||
      grant.marks.some((mark) => resentWrites(mark, hold.call, trial).length > 0) ||
      hold.start - writtenAt(hold) > trial.ttlMs / 20 ||
      grant.marks.every((mark) => !isAliveAt(mark, hold.start)));
  const ungranted = grant.isHidden || grant.shared ? "" : " with no lease";
  const how = command ? ` with ${exchangeWords(command)}` : "";
  const lines: StoryMoment[] = isSlowToEnter
    ? [
        {
          time: writtenAt(hold),
          client,
          text: `${hasQueued(hold, holds, trial) ? "queues for" : "is granted"} ${what}${how}`,
          command,
        },
        { time: hold.start, client, text: "enters" },
      ]
    : [
        {
          time: hold.start,
          client,
          text: grant.marks.length > 0 ? `acquires ${what}${how}` : `enters ${what}${ungranted}`,
          command,
        },
      ];
  if (isLeasedLater)
    lines.unshift({
      time: leasing.time,
      client,
      text: `sets its expiry (${leaseWords(lease.ms)}) with ${exchangeWords(leasing)}`,
      command: leasing,
    });
  const badLook = hold.looks.find(({ good }) => !good);
  const isHeeded = badLook === hold.looks.at(-1) && (exit?.how === "aborted" || exit?.how === "invalid");
  if (badLook && !isHeeded && exit?.time !== badLook.time)
    lines.push({ time: badLook.time, client, text: "sees isValid() turn false, and works on" });
  if (check === "lost-update") {
    if (read?.accepted) lines.push({ time: read.time, client, text: `reads ${read.value}` });
    if (write?.accepted) lines.push({ time: write.time, client, text: `writes ${write.value}` });
  }
  if (exit && (exit.how !== "done" || check !== "lost-update" || write?.late)) {
    lines.push({ time: exit.time, client, text: EXITS[exit.how] });
  }
  return lines;
}

/** How a holder's marks went. Servers that lost them in the same way share a line. */
function lossLines(hold: Hold, trial: Trial): StoryMoment[] {
  const { grant, end } = hold;
  const client = nameOf(hold, trial);
  const losses: (StoryMoment & { nodes: number[] })[] = [];
  const hasSeveralKeys = new Set(grant.marks.map(({ key }) => key)).size > 1;
  const onKey = ({ key }: Mark): string => (hasSeveralKeys ? ` on ${shortened(fromBytes(key), 40)}` : "");
  for (const mark of grant.marks) {
    const { end: loss, node } = mark;
    // A lease that runs out before the release has come still matters.
    if (!loss || loss.time >= (loss.by === "expiry" ? hold.call.end : end)) continue;
    const line =
      loss.by === "command"
        ? {
            client: loss.command.client,
            text: `${isReplaced(mark) ? "replaces" : "removes"} ${loss.command.client === client ? "its own" : `${client}'s`} lock with ${exchangeWords(loss.command)}`,
            command: loss.command,
          }
        : { text: `${client}'s lease${onKey(mark)} ${loss.by === "expiry" ? "expires" : "is lost"}` };
    const same = losses.find(({ text, time }) => text === line.text && Math.abs(time - loss.time) < trial.ttlMs / 20);
    if (same) same.nodes.push(node);
    else losses.push({ ...line, time: loss.time, nodes: [node] });
  }
  const { nodes: all } = trial.lock;
  return losses.map(({ nodes, ...line }) =>
    all === 1
      ? line
      : { ...line, text: `${line.text}${line.command ? "," : ""} on ${serversIn([...new Set(nodes)].sort(), all)}` },
  );
}
