import type { CommandEvent } from "../model/history.js";
import type { Mark } from "../model/marks.js";

/** Redis's words, and PostgreSQL's code for a function that it does not have. */
const UNKNOWN = /\(error\) ERR unknown (sub)?command|^ERROR 42883:/i;
const MALFORMED =
  /\(error\) (ERR (Error compiling script|wrong number of arguments|syntax error|user_script:\d+: (Script )?attempt))|^ERROR 42(601|703):/;

const ACROSS_SLOTS = /\(error\) (CROSSSLOT|ERR Script attempted to access (a non local key|keys that do not hash))/;

/** A Cluster refused it, since its keys are not together. */
export const isAcrossSlots = ({ reply }: CommandEvent): boolean => ACROSS_SLOTS.test(reply);

export const isUnknownCommand = ({ reply }: CommandEvent): boolean => UNKNOWN.test(reply);

/** The server could make no sense of it, which no lock means to happen. Other errors can be a lock's way to refuse. */
export const isBrokenCommand = (command: CommandEvent): boolean =>
  isUnknownCommand(command) || isAcrossSlots(command) || MALFORMED.test(command.reply);

/** An error that reaches the lock. A client deals with the others by itself. */
export const isRefusal = ({ reply }: CommandEvent): boolean => /^\(error\) (?!NOSCRIPT|MOVED|ASK)|^ERROR /.test(reply);

export const isScript = ({ args }: Pick<CommandEvent, "args">): boolean => /^(eval|fcall)/i.test(args[0] ?? "");

/** Whether two commands are the same but for their keys and values. A script goes by its text. */
export const isSameStep = (first: CommandEvent, second: CommandEvent): boolean =>
  first.args[0] === second.args[0] && (!isScript(first) || first.args[1] === second.args[1]);

/** Whether a command names or changes one of these keys. */
export const isOn = ({ args, changes }: CommandEvent, keys: readonly string[]): boolean =>
  args.some((arg) => keys.includes(arg)) || changes.some(({ key }) => keys.includes(key));

/** Whether a command began a new lease on one of these marks. The grant is lease 0 of each. */
export const setsLease = ({ time, changes }: CommandEvent, marks: readonly Mark[], fromLease = 0): boolean =>
  marks.some(({ key, renewals }) => renewals.includes(time, fromLease) && changes.some((state) => state.key === key));

/** Whether it is a client's last word on a connection that it closes. */
export const isGoodbye = ({ args }: CommandEvent): boolean => args[0] === "TERMINATE";
