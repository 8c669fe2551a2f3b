import type { CommandEvent } from "../model/history.js";
import type { Mark } from "../model/marks.js";
import { isSameStep } from "../trial/commands.js";
import type { Call, Trial } from "../trial/trial.js";
import { commandWords } from "./fault-words.js";

/** Whether it asks the same of the same server, if perhaps with other values. */
export const isRetryOf = (first: CommandEvent, later: CommandEvent): boolean =>
  first.node === later.node && isSameStep(first, later) && commandWords(first) === commandWords(later);

/** The runs of a command that a fault made a call send again as it acquired, if each changed the mark. */
export function resentWrites(mark: Mark, { client, began, stay }: Call, trial: Trial): CommandEvent[] {
  if (!stay) return [];
  const isWrite = ({ node, time, changes }: CommandEvent): boolean =>
    node === mark.node && mark.writes.includes(time) && changes.some(({ key }) => key === mark.key);
  const writes = trial.commandsOf(client, { start: began.time, end: stay.start }).filter(isWrite);
  const isHit = trial.faultsTouching(client).some(({ start, end }) => start <= stay.start && end >= began.time);
  const runs = writes.map((first) => writes.filter((other) => isRetryOf(first, other)));
  return (isHit && runs.find(({ length }) => length > 1)) || [];
}

export const resendWords = (command: CommandEvent): string =>
  `runs ${commandWords(command)} a second time, since its client sent it again → ${command.reply}`;
