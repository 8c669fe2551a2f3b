import { errorReply, OK, type Reply } from "../../resp.js";
import { declaredFlags, type Script } from "../lua/script.js";
import { parseInteger } from "../numbers.js";
import { Refusal } from "../refusal.js";
import type { ServerState } from "../state.js";
import { type Args, type CommandGroup, type Context, command, type Definition, type FindCommand } from "./command.js";
import { countedKeys } from "./operands.js";
import { keysAndArguments, ScriptContext } from "./script-context.js";

const NO_SCRIPT = errorReply("NOSCRIPT No matching script. Please use EVAL.");

function load(server: ServerState, source: string): Script {
  const script = server.lua.compile(source);
  server.scripts.set(script.sha, script);
  return script;
}

function evaluate(by: "source" | "sha", readOnly: boolean, findCommand: FindCommand): Definition {
  const run = (context: Context, args: Args): Reply => {
    const { server } = context;
    if (by === "sha" && args[1].length !== 40) return NO_SCRIPT;
    const [keys, rest] = keysAndArguments(args, parseInteger(args[2]));
    const script = by === "source" ? load(server, args[1]) : findScript(server, args[1]);
    if (script === undefined) return NO_SCRIPT;
    return server.lua.run(script, keys, rest, new ScriptContext(context, script.flags, readOnly, findCommand));
  };
  const scriptFlags = (server: ServerState, args: Args) =>
    by === "source" ? declaredFlags(args[1]) : findScript(server, args[1])?.flags;
  return command(-3, run, { noScript: true, keys: countedKeys(2), scriptFlags });
}

function findScript({ scripts }: ServerState, sha: string): Script | undefined {
  return scripts.get(sha) ?? scripts.get(sha.toLowerCase());
}

function flush({ server }: Context, args: Args): Reply {
  if (args.length > 3 || !/^A?SYNC$/i.test(args.at(2) ?? "SYNC")) {
    throw new Refusal("ERR SCRIPT FLUSH only support SYNC|ASYNC option");
  }
  server.scripts.clear();
  return OK;
}

function exists({ server }: Context, args: Args): Reply {
  return args.slice(2).map((sha) => Number(findScript(server, sha) !== undefined));
}

/** Takes the lookup as an argument, since the table that it searches includes these commands. */
export function scriptCommands(findCommand: FindCommand): CommandGroup {
  return {
    eval: evaluate("source", false, findCommand),
    evalsha: evaluate("sha", false, findCommand),
    eval_ro: evaluate("source", true, findCommand),
    evalsha_ro: evaluate("sha", true, findCommand),
    "script|load": command(3, ({ server }, args) => load(server, args[2]).sha, { noScript: true }),
    "script|exists": command(-3, exists, { noScript: true }),
    "script|flush": command(-2, flush, { noScript: true }),
  };
}
