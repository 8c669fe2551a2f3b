import type { CommandEvent } from "../model/history.js";

/** Redis's words, and PostgreSQL's code for a function that it does not have. */
const UNKNOWN = /\(error\) ERR unknown (sub)?command|^ERROR 42883:/i;
const MALFORMED =
  /\(error\) (ERR (Error compiling script|wrong number of arguments|syntax error|user_script:\d+: (Script )?attempt))|^ERROR 42(601|703):/;

export const isUnknownCommand = ({ reply }: CommandEvent): boolean => UNKNOWN.test(reply);

/** The server could make no sense of it, which no lock means to happen. Other errors can be a lock's way to refuse. */
export const isBrokenCommand = (command: CommandEvent): boolean =>
  isUnknownCommand(command) || MALFORMED.test(command.reply);
