import type { CommandEvent } from "../model/history.js";
import type { Mark } from "../model/marks.js";
import { isSameStep } from "../trial/commands.js";
import type { Call, Trial } from "../trial/trial.js";
import { commandWords } from "./fault-words.js";

/** Whether it asks the same of the same server, if perhaps with other values. */
export const isRetryOf = (first: CommandEvent, later: CommandEvent): boolean =>
  first.node === later.node && isSameStep(first, later) && commandWords(first) === commandWords(later);

/** The runs of a command that a fault made a call, or one inside its work, send again as it acquired. */
export function resentWrites(mark: Mark, call: Call, trial: Trial): CommandEvent[] {
  const inner = trial.calls.filter(({ began }) => began.within === call.began.call);
  return [call, ...inner].map((one) => resentIn(mark, one, trial)).find(({ length }) => length > 0) ?? [];
}

function resentIn(mark: Mark, { client, began }: Call, trial: Trial): CommandEvent[] {
  const entry = trial.history.events.find((event) => event.type === "enter" && event.call === began.call);
  if (!entry) return [];
  const isWrite = ({ node, time, changes }: CommandEvent): boolean =>
    node === mark.node && mark.writes.includes(time) && changes.some(({ key }) => key === mark.key);
  const writes = trial.commandsOf(client, { start: began.time, end: entry.time }).filter(isWrite);
  const isHit = trial.faultsTouching(client).some(({ start, end }) => start <= entry.time && end >= began.time);
  const runs = writes.map((first) => writes.filter((other) => isRetryOf(first, other)));
  return (isHit && runs.find(({ length }) => length > 1)) || [];
}

export const resendWords = (command: CommandEvent): string =>
  `runs ${commandWords(command)} a second time, since its client sent it again → ${command.reply}`;

/** Whether the very same command had changed the mark already, in a call inside this one's work that was still going. */
export function isResentInside(command: CommandEvent, mark: Mark, { client, began }: Call, trial: Trial): boolean {
  const { time } = command;
  const inner = trial.callsOf(client, { start: time, end: time }).find((call) => call.began.within === began.call);
  const isFirstRun = (earlier: CommandEvent): boolean =>
    earlier !== command &&
    earlier.node === mark.node &&
    mark.writes.includes(earlier.time) &&
    earlier.args.join() === command.args.join();
  return inner !== undefined && trial.commandsOf(client, { start: inner.began.time, end: time }).some(isFirstRun);
}
