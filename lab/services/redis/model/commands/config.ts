import { OK, type Reply } from "../../resp.js";
import { SYNTAX_ERROR, Unsupported } from "../refusal.js";
import { type Args, type CommandGroup, type Context, command } from "./command.js";

const NOTIFY = "notify-keyspace-events";

function expectOnlyNotify(verb: string, names: readonly string[]): void {
  const other = names.find((name, index) => index > 0 || name.toLowerCase() !== NOTIFY);
  if (other !== undefined) throw new Unsupported(`CONFIG ${verb} ${other}`);
}

function get({ server }: Context, args: Args): Reply {
  expectOnlyNotify("GET", args.slice(2));
  return { kind: "map", items: [args[2], server.notifications.setting] };
}

function set({ server }: Context, args: Args): Reply {
  if (args.length % 2 === 1) throw SYNTAX_ERROR;
  const names = args.slice(2).filter((_, index) => index % 2 === 0);
  expectOnlyNotify("SET", names);
  // What ran out earlier is no news.
  server.reapAll();
  server.notifications.configure(args[3]);
  return OK;
}

const traits = { noScript: true, whileLoading: true };

export const configCommands: CommandGroup = {
  "config|get": command(-3, get, traits),
  "config|set": command(-4, set, traits),
};
