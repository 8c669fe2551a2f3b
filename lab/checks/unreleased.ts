import { type Explanation, momentOf } from "../explain/explanation.js";
import { deedWords, faultClause } from "../explain/fault-words.js";
import { NOTHING_LEFT } from "../explain/promises.js";
import { resendWords, resentWrites } from "../explain/resends.js";
import { leaver, ranTwice, thrower } from "../explain/suspects.js";
import type { CommandEvent } from "../model/history.js";
import { majorityOf } from "../model/lock.js";
import { isAliveAt, isRecord, type Mark } from "../model/marks.js";
import { graceMs } from "../model/plan.js";
import { capitalised, duration, fromBytes } from "../model/words.js";
import type { Hold } from "../trial/claims.js";
import { isOn, isSameStep, isScript, isUnknownCommand, setsLease } from "../trial/commands.js";
import { marksAhead } from "../trial/grants.js";
import { groupsOf, intersects } from "../trial/spans.js";
import { stalledMs } from "../trial/stalls.js";
import { type Call, type FaultSpan, keysOf, type Stay, type Trial, thrownByLock } from "../trial/trial.js";
import { excuseAt } from "./blame.js";
import { leftByCancel, takenAfterCancel } from "./cancelled/left-behind.js";
import type { Check, Detection } from "./detection.js";
import { keptOut, quoted } from "./kept-out.js";

/** A call has settled, and what it wrote still keeps a fresh client out. */
export const unreleased: Check = (trial, holds) => {
  // Without what was learned, a record beside the lock would pass for a lock that was left.
  if (!trial.lock.releases || !trial.history.learned) return [];
  const left = trial.calls.flatMap((call) => [...leftBy(call, holds, trial), ...takenAfterCancel(call, trial)]);
  return left.length > 0 ? left : keptOut(trial, holds);
};

function leftBy(call: Call, holds: readonly Hold[], trial: Trial): Detection[] {
  const { client, returned, began } = call;
  if (!returned || began.within !== undefined || began.probe) return [];
  const due = Math.max(returned.time, turnOf(call, trial)) + graceMs(trial, trial.history.roundTripMs);
  const time = due + stalledMs(trial, { start: call.stay?.end ?? began.time, end: due }, client);
  if (time > trial.history.endTime) return [];
  const isLeft = (mark: Mark): boolean =>
    isAliveAt(mark, time) &&
    keysOf(call).includes(mark.part?.lock ?? call.key) &&
    trial.partOf(mark)?.release !== "none";
  const marks = trial
    .lockMarksOf(client, { start: time, end: time })
    .filter((mark) => isLeft(mark) && mark.writes.some((at) => at >= began.time));
  if (marks.length === 0 || excuseAt(trial, time) || trial.crashes.some((crash) => crash.client === client)) return [];

  if (mayHaveTimedOut(call, marks, time, trial)) return [];

  // The servers cannot tell the calls of one client apart, so all that may have written them must have settled.
  const since = Math.min(...marks.map(({ writes: [first = 0] }) => first));
  const others = trial
    .callsOf(client, { start: since, end: time })
    .filter((other) => other !== call && other.began.within !== began.call);
  if (others.some((other) => other.end > returned.time || !other.returned)) return [];
  const faults = trial.faultsTouching(client).filter(({ start }) => start <= time);
  const cancelled = trial
    .callsOf(client, { start: 0, end: time })
    .filter(({ cancel }) => cancel && cancel.start <= time);
  // What a cancelled call sent may land after it has settled, and after another fault at any time.
  const isLately = cancelled.some((one) => one.end >= since - trial.ttlMs / 2);
  const isCancelsDoing = isLately && faults.length === 0 && others.length === 0 && cancelled.at(-1) === call;
  const isMuddled = others.length > 0 || isLately || (cancelled.length > 0 && faults.length > 0);
  const isPlain = isCancelsDoing || faults.length + cancelled.length === 0;
  const proven = isPlain ? marks : isMuddled ? [] : ofCleanRelease(call, marks, time, holds, trial);
  const blocking = groupsOf(proven, ({ part }) => part?.lock).find((some) => keepsOut(some, trial));
  const sent = trial.commandsOf(client, { start: call.stay?.end ?? began.time, end: time });
  // A command that this server lacks says nothing of the lock on one that has it.
  if (!blocking || sent.some(isUnknownCommand)) return [];
  if (isCancelsDoing) return leftByCancel(call, blocking[0], time, trial);
  return [leftover(call, others, blocking[0], sent, time, trial)];
}

/** To a client with a short timeout, a stall is a reply that never came, as after a fault. */
function mayHaveTimedOut(call: Call, marks: Mark[], time: number, trial: Trial): boolean {
  if (call.stay && thrownByLock(call) === undefined) return false;
  const { roundTripMs } = trial.history;
  const start = call.stay?.end ?? Math.min(...marks.map(({ writes: [first = 0] }) => first)) - roundTripMs;
  return stalledMs(trial, { start, end: Math.min(time, call.end) }, call.client) > roundTripMs;
}

/** When the last of those ahead of a call that gave up in a queue had gone. Until then its place kept nobody out. */
function turnOf({ client, began, end, entered }: Call, trial: Trial): number {
  if (entered || trial.lock.permits > 1) return 0;
  const places = trial
    .lockMarksOf(client, { start: end, end })
    .filter((mark) => mark.origin.time >= began.time && isAliveAt(mark, end));
  const ahead = places.flatMap((place) => marksAhead(place, trial)).filter((mark) => !places.includes(mark));
  return Math.max(0, ...ahead.map((mark) => mark.end?.time ?? Infinity));
}

/** After a fault, only its grant is held against a call, and only on servers that ran its release undisturbed. */
function ofCleanRelease(call: Call, marks: Mark[], time: number, holds: readonly Hold[], trial: Trial): Mark[] {
  const hold = holds.find((one) => one.call === call);
  if (!hold || thrownByLock(call) !== undefined) return [];
  const release = { start: hold.end, end: time };
  const sent = trial.commandsOf(call.client, release);
  // An injected error waits for its command, and an emptied script cache shows only in a reply.
  const touches = (span: FaultSpan): boolean =>
    intersects(span, release) || (span.fault.kind === "error-reply" && span.start <= time);
  if (trial.faultsTouching(call.client).some(touches) || sent.some(({ reply }) => reply.startsWith("(error)")))
    return [];
  const hasLostAttempts = groupsOf(hold.grant.marks, ({ node, part }) => `${node} ${part?.index} ${part?.lock}`).some(
    (alike) => alike.length > 1,
  );
  const isReached = ({ node, key }: Mark): boolean =>
    sent.some((one) => one.node === node && isOn(one, [call.key, key]) && !isRenewal(one, hold, trial));
  const isOwn = (mark: Mark): boolean => hold.grant.marks.includes(mark) && !mayHaveLateWrite(mark, hold, trial);
  return hasLostAttempts ? [] : marks.filter((mark) => isOwn(mark) && isReached(mark));
}

/** One of several writes may be that of an earlier call that gave up: it came before this call, or a fault held it until then. */
function mayHaveLateWrite({ writes }: Mark, { client, call, start }: Hold, trial: Trial): boolean {
  const [asked, [first = 0, second = Infinity]] = [call.began.time, writes];
  const heldUp = (span: FaultSpan): boolean =>
    span.end + trial.history.roundTripMs >= asked &&
    trial.callsOf(client, span).some(({ entered, end }) => !entered && end <= asked);
  return second <= start && (first < asked || trial.faultsTouching(client).some(heldUp));
}

/** Whether they deny every majority, and make up the whole of a lock that needs each of its parts. */
function keepsOut(marks: Mark[], { lock, history }: Trial): boolean {
  const { parts = [], eachSuffices } = history.learned ?? {};
  const needed = eachSuffices || lock.permits > 1 ? 1 : parts.filter(({ release }) => release !== "none").length;
  const isWhole = (onServer: Mark[]): boolean => new Set(onServer.map(({ part }) => part?.index)).size >= needed;
  return groupsOf(marks, ({ node }) => node).filter(isWhole).length > lock.nodes - majorityOf(lock.nodes);
}

/** A renewal may have been on its way as the work ended, or may go on after it. */
function isRenewal(command: CommandEvent, stay: Stay, trial: Trial): boolean {
  if (!trial.lock.renews) return false;
  const { client, start, end } = stay;
  const marks = trial.lockMarksOf(client, { start, end });
  if (marks.some((mark) => countsDown(command, mark, stay, trial))) return false;
  const later = trial.commandsOf(client, { start: start + trial.ttlMs / 20, end: command.time });
  return isScript(command)
    ? later.some((one) => isSameStep(one, command) && (one.time < end || setsLease(one, marks)))
    : setsLease(command, marks);
}

/** Whether it set the mark back to what the acquire had made it earlier. Such a release may begin the lease anew too. */
function countsDown(command: CommandEvent, mark: Mark, { client, call, start }: Stay, trial: Trial): boolean {
  const valueAfter = ({ node, changes }: CommandEvent): string | undefined =>
    changes
      .find(({ key }) => node === mark.node && key === mark.key)
      ?.items.filter(([name]) => isRecord(mark) || name === mark.field)
      .join();
  const value = mark.writes.includes(command.time) && valueAfter(command);
  return !!value && trial.commandsOf(client, { start: call.began.time, end: start }).map(valueAfter).includes(value);
}

function leftover(call: Call, others: Call[], mark: Mark, sent: CommandEvent[], time: number, trial: Trial): Detection {
  const { client, stay } = call;
  const resent = resentWrites(mark, call, trial);
  const own = (): string => {
    if (!stay) return "abandoned-attempt";
    if (thrownByLock(call) !== undefined) return "failed-release";
    if (resent.length > 0 && sent.some((command) => countsDown(command, mark, stay, trial))) return "resent-acquire";
    const releases = sent.filter((command) => !isRenewal(command, stay, trial));
    if (releases.some((command) => isOn(command, [call.key, mark.key]))) return "ineffective-release";
    const elsewhere = trial.marks.map(({ key }) => key);
    return releases.every((command) => command.changes.length > 0 || isOn(command, elsewhere))
      ? "no-release"
      : "unknown";
  };
  // It may be any of several calls'. A call of its own tells the cause.
  const cause = others.length > 0 ? "unknown" : own();
  const explain = (): Explanation => {
    const key = fromBytes(mark.key);
    const what =
      others.length > 0
        ? `All of ${client}'s calls had settled`
        : stay
          ? `${client}'s call had settled`
          : `${client} had given up`;
    const effect = trial.lock.permits > 1 ? "still took up a permit" : "still kept others out";
    const lasting = mark.end ? ` for another ${duration(mark.end.time - call.end)}` : "";
    const told = (stay ? sent : sent.filter(({ changes }) => changes.length > 0)).slice(0, 4);
    const runs = cause === "resent-acquire" ? resent : [];
    const fault = runs[1] && trial.faultsTouching(client).findLast(({ start }) => start <= (runs[1]?.time ?? 0));
    const resend = fault
      ? `${capitalised(faultClause(fault, trial.lock.nodes))}, and ${client}'s acquire was sent again and ran ${runs.length > 2 ? `${runs.length} times` : "twice"}. `
      : "";
    // A trace knows which commands were one request, and every story tells of those.
    const again = ranTwice(runs).length > 0 ? [] : runs.slice(1);
    return {
      suspect: (cause === "failed-release" ? thrower(client, call.end, trial) : undefined) ?? leaver(mark, call, trial),
      summary: `${resend}${what}, and what it wrote to ${key} ${effect}${lasting}.${quoted(call)}`,
      promise: NOTHING_LEFT,
      climax: { text: `${client}'s key ${key} is still there` },
      asides: [
        ...again.map((command) => momentOf(command, resendWords(command))),
        ...(cause === "unknown" ? [] : told.map((command) => momentOf(command, deedWords(command)))),
      ],
      clients: [client],
      since: mark.writes[0] ?? 0,
    };
  };
  return { check: "unreleased", blame: "bug", cause, time, explain };
}
