import type { CommandEvent } from "../model/history.js";
import type { Mark } from "../model/marks.js";
import type { CodeEvent } from "../model/source.js";
import { fromBytes } from "../model/words.js";
import type { Hold } from "../trial/claims.js";
import { isOn, isRefusal } from "../trial/commands.js";
import { groupsOf, type Span } from "../trial/spans.js";
import type { Call, Trial } from "../trial/trial.js";
import { resentWrites } from "./resends.js";

/** What a finding points at, and in a phrase why. Each function here gives nothing where the trace has nothing. */
export interface Suspect {
  event: CodeEvent;
  role: string;
}

export const requestOf = (command: CommandEvent | undefined, { history }: Trial): CodeEvent | undefined =>
  history.trace?.events[command?.request ?? -1];

export const codeEventsOf = (client: string, kind: CodeEvent["kind"], { history }: Trial): CodeEvent[] =>
  history.trace?.events.filter((event) => event.client === client && event.kind === kind) ?? [];

export const suspect = (event: CodeEvent | undefined, role: string): Suspect | undefined => event && { event, role };

export const sender = (command: CommandEvent | undefined, role: string, trial: Trial): Suspect | undefined =>
  suspect(requestOf(command, trial), role);

export const isOpenAt = ({ time, until = Infinity }: CodeEvent, at: number): boolean => time <= at && at < until;

/** Leaves out what another of its client's calls set off, if that one is still going. */
function mayBeOf(call: Call, event: CodeEvent | undefined, trial: Trial): boolean {
  if (event?.call === undefined || event.call === call.began.call) return true;
  return !trial.calls.some(({ began, end }) => began.call === event.call && end >= event.time);
}

export const commandsOfCall = (call: Call, during: Span, trial: Trial): CommandEvent[] =>
  trial.commandsOf(call.client, during).filter((command) => mayBeOf(call, requestOf(command, trial), trial));

/** The first write of what a holder entered on. */
export function grantingCommand({ client, call, start, grant }: Hold, trial: Trial): CommandEvent | undefined {
  const writes = ({ time, node, changes }: CommandEvent): boolean =>
    grant.marks.some(
      (mark) => mark.node === node && mark.writes.includes(time) && changes.some(({ key }) => key === mark.key),
    );
  return trial.commandsOf(client, { start: call.began.time, end: start }).find(writes);
}

/** The command by which it got in. Where the servers granted too little, that is one that they refused or left open. */
export function wayIn(hold: Hold, isUngranted: boolean, trial: Trial): Suspect | undefined {
  const { client, call, start } = hold;
  const asked = commandsOfCall(call, { start: call.began.time, end: start }, trial);
  const refused = isUngranted ? asked.findLast(isRefusal) : undefined;
  return (
    sender(refused, `the command that failed before ${client} entered`, trial) ??
    sender(grantingCommand(hold, trial), `the command that granted ${client} the lock`, trial) ??
    suspect(lastRequestOf(call, start, trial), `${client}'s last command before it entered`) ??
    workOf(call, "the call of the work, with no command before it", trial)
  );
}

export const lastRequestOf = (call: Call, time: number, trial: Trial): CodeEvent | undefined =>
  codeEventsOf(call.client, "request", trial).findLast(
    (event) => event.time >= call.began.time && event.time <= time && mayBeOf(call, event, trial),
  );

/** The oldest of its commands since `start` that had no answer by `end`. */
export function unanswered(call: Call, { start, end }: Span, trial: Trial): Suspect | undefined {
  const isAwaited = (event: CodeEvent): boolean =>
    event.time >= start &&
    event.time + trial.history.roundTripMs < end &&
    isOpenAt(event, end) &&
    mayBeOf(call, event, trial);
  return suspect(
    codeEventsOf(call.client, "request", trial).find(isAwaited),
    `the command that ${call.client} was waiting on`,
  );
}

/** Its commands on its lock from inside the work, up to `time`. */
export const checksOnLock = ({ call, grant, start, end }: Hold, time: number, trial: Trial): CommandEvent[] =>
  commandsOfCall(call, { start: start + trial.history.roundTripMs, end: Math.min(time, end) }, trial).filter(
    (command) =>
      command.time < end &&
      (isOn(command, [call.key, ...grant.marks.map(({ key }) => key)]) || trial.lock.service !== "redis"),
  );

/** For a lease that ran out under its holder: what it was waiting on, or else its last word on the lock. */
export function lastWord(hold: Hold, time: number, trial: Trial): Suspect | undefined {
  const { client, call, start } = hold;
  const sentLast = codeEventsOf(client, "request", trial).findLast(
    (event) => event.time > start && event.time < Math.min(time, hold.end) && mayBeOf(call, event, trial),
  );
  const failed = trial.lock.renews ? trial.commandsOf(client, { start: 0, end: start }).findLast(isRefusal) : undefined;
  return (
    unanswered(call, { start, end: time }, trial) ??
    sender(checksOnLock(hold, time, trial).at(-1), `${client}'s last command on its lock`, trial) ??
    suspect(sentLast, `${client}'s last command during its work`) ??
    sender(failed, `the last command that had failed before ${client} stopped renewing`, trial) ??
    wayIn(hold, false, trial)
  );
}

/** For a call that does not settle: the command or the promise that it waits on, or else what it goes on sending. */
export function standstill(call: Call, during: Span, trial: Trial): Suspect | undefined {
  const last = lastRequestOf(call, during.end, trial);
  const middle = (during.start + during.end) / 2;
  const isStuck = (event: CodeEvent): boolean =>
    event.call === call.began.call && event.time <= middle && isOpenAt(event, during.end);
  if (last && last.time > middle) return suspect(last, `the command that ${call.client} kept sending`);
  const wait = codeEventsOf(call.client, "wait", trial).findLast(isStuck);
  const request = unanswered(call, { start: call.began.time, end: during.end }, trial);
  return (
    request ?? suspect(wait, `what ${call.client} was waiting on`) ?? suspect(last, `${call.client}'s last command`)
  );
}

/** Where an error came from: the lock's own throw, or the command that failed just before. */
export function thrower(client: string, time: number, trial: Trial): Suspect | undefined {
  const isJustBefore = (at = Infinity): boolean => Math.abs(at - time) <= trial.history.roundTripMs;
  const failed = codeEventsOf(client, "request", trial).filter(({ until }) => isJustBefore(until));
  const refused = trial.commands.filter(isRefusal).map((command) => requestOf(command, trial));
  return (
    suspect(
      codeEventsOf(client, "throw", trial).findLast((event) => isJustBefore(event.time)),
      "where the error was thrown",
    ) ?? suspect(failed.find((event) => refused.includes(event)) ?? failed.at(-1), "the command that failed")
  );
}

/** A client that loses its connection may send again what has run already. */
export function ranTwice(commands: readonly CommandEvent[]): CommandEvent[][] {
  const traced = commands.filter(({ request, reply }) => request !== undefined && !reply.startsWith("(error)"));
  return groupsOf(traced, ({ request, node }) => `${request} ${node}`).filter(
    (runs) => runs.length > 1 && runs.some(({ changes }) => changes.length > 0),
  );
}

export const workOf = ({ client, began }: Call, role: string, trial: Trial): Suspect | undefined =>
  suspect(
    codeEventsOf(client, "work", trial).find(({ call }) => call === began.call),
    role,
  );

/** For a mark that its call left behind: the write that ran twice, the release that missed it, or the work that none followed. */
export function leaver(mark: Mark, call: Call, trial: Trial): Suspect | undefined {
  const { client, stay, began, end } = call;
  const key = fromBytes(mark.key);
  const twice = ranTwice(trial.commandsOf(client, { start: began.time, end: stay?.start ?? end })).flat();
  const isOwn = (event: CodeEvent): boolean => event.call === began.call;
  const release =
    stay &&
    codeEventsOf(client, "request", trial).findLast(
      (event) => isOwn(event) && event.time >= stay.end && event.time <= end,
    );
  return (
    sender(
      resentWrites(mark, call, trial)[0] ??
        twice.find(({ changes }) => changes.some((state) => state.key === mark.key)),
      "the command that ran twice",
      trial,
    ) ??
    suspect(release, `${client}'s last command after its work, which left ${key} behind`) ??
    workOf(call, "the call of the work, after which no release came", trial) ??
    sender(mark.origin, `the command that wrote ${key}, which nothing removed`, trial)
  );
}
