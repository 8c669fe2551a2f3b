import type { CommandEvent } from "../../../lab/model/history.js";
import { shortened } from "../../../lab/model/words.js";
import { type Hold, holdsOf } from "../../../lab/trial/claims.js";
import { Trial } from "../../../lab/trial/trial.js";
import { commandLine, readable } from "../../../reports/timeline/messages.js";
import type { Run } from "../../protocol.js";

/** A holder writes and leaves in one instant. It is shown leaving just after, so that its write is seen from inside. */
export const leftAt = ({ end }: Hold): number => end + 1e-6;

/** A run and its lock's source, sorted into what the player asks about. Times are on the history's clock. */
export class Recording {
  readonly trial: Trial;
  readonly holds: Hold[];
  readonly commands: CommandEvent[];
  private readonly scriptNames: Map<string | undefined, string | undefined>;

  constructor(
    readonly run: Run,
    readonly source: string,
  ) {
    this.commands = run.history.events.filter((event) => event.type === "command");
    const nodes = this.commands.reduce((most, { node }) => Math.max(most, node + 1), 1);
    // The other promises only decide blame, and that comes with the run.
    this.trial = new Trial(run.history, {
      nodes,
      renews: false,
      releases: true,
      permits: 1,
      survives: [],
      fair: false,
    });
    this.holds = holdsOf(this.trial);
    const constants = [...source.matchAll(/const (\w+) = (["'`])(.*?)\2;/gs)];
    this.scriptNames = new Map(constants.map(([, name, , text]) => [text, name]));
  }

  /** A command in short: a script by its name in the source, and a UUID by its start. */
  wordsFor(command: CommandEvent): string {
    const [name = "", , , ...keysAndValues] = command.args;
    const script = this.scriptOf(command);
    const args = script ? [name, script, ...keysAndValues] : command.args;
    return commandLine({ ...command, args: args.map(withShortIds) });
  }

  replyTo({ reply }: CommandEvent): string {
    return shortened(withShortIds(readable(reply)), 40);
  }

  /** The lines of the source, counted from 0, that name this command. A library's own commands match none. */
  linesOf(command: CommandEvent): number[] {
    const call = `.${command.args[0]}(${this.scriptOf(command) ?? ""}`.toLowerCase();
    return this.linesWith((line) => line.toLowerCase().includes(call));
  }

  get workLines(): number[] {
    return this.linesWith((line) => /\bwork\(/.test(line));
  }

  private linesWith(matches: (line: string) => boolean): number[] {
    return this.source.split("\n").flatMap((line, index) => (matches(line) ? [index] : []));
  }

  private scriptOf({ args: [name = "", text] }: CommandEvent): string | undefined {
    return /^eval$/i.test(name) ? this.scriptNames.get(text) : undefined;
  }
}

export const withShortIds = (text: string): string =>
  text.replace(/\b([\da-f]{4})[\da-f]{4}(-[\da-f]{4}){3}-[\da-f]{12}\b/g, "$1..");
