import { errorReply, type Reply } from "../resp.js";

/** Thrown to end a command with an error reply. It is no `Error`, since a stack trace costs more than the command. */
export class Refusal {
  readonly reply: Reply;

  constructor(readonly text: string) {
    this.reply = errorReply(text);
  }
}

/** Thrown where real Redis would go on, but the model cannot. */
export class Unsupported extends Refusal {
  constructor(readonly what: string) {
    super(`ERR the simulated Redis lacks ${what}`);
  }
}

export const SYNTAX_ERROR = new Refusal("ERR syntax error");
export const WRONG_TYPE = new Refusal("WRONGTYPE Operation against a key holding the wrong kind of value");
export const NO_SUCH_KEY = new Refusal("ERR no such key");

export function wrongArity(command: string): Refusal {
  return new Refusal(`ERR wrong number of arguments for '${command}' command`);
}

export function badSubcommand([name = "", subcommand]: readonly string[]): Refusal {
  const advice = `Try ${name.toUpperCase()} HELP.`;
  return new Refusal(`ERR unknown subcommand or wrong number of arguments for '${subcommand}'. ${advice}`);
}

/** Turns what a command threw into its reply. */
export function replyToRefusal(thrown: unknown, host: { lacks(what: string): void }): Reply {
  if (!(thrown instanceof Refusal)) throw thrown;
  if (thrown instanceof Unsupported) host.lacks(thrown.what);
  return thrown.reply;
}
