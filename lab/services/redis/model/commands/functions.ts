import { OK, type Reply } from "../../resp.js";
import { matchesGlob } from "../glob.js";
import { type FunctionLibrary, parseLibrary } from "../lua/function-library.js";
import { FLAGS } from "../lua/script.js";
import { parseInteger } from "../numbers.js";
import { badSubcommand, Refusal } from "../refusal.js";
import type { ServerState } from "../state.js";
import {
  type Args,
  type CommandGroup,
  type Context,
  command,
  type Definition,
  type FindCommand,
  writeCommand,
} from "./command.js";
import { countedKeys } from "./operands.js";
import { keysAndArguments, ScriptContext } from "./script-context.js";

function findFunction(libraries: readonly FunctionLibrary[], name: string) {
  for (const library of libraries) {
    const found = library.functions.find((one) => one.name.toLowerCase() === name.toLowerCase());
    if (found !== undefined) return { library, found };
  }
  return undefined;
}

function keep({ replication }: ServerState, libraries: readonly FunctionLibrary[]): void {
  replication.libraries = libraries;
  replication.propagate();
}

function load({ server }: Context, args: Args): Reply {
  const unknown = args.slice(2, -1).find((word) => word.toUpperCase() !== "REPLACE");
  if (unknown !== undefined) throw new Refusal(`ERR Unknown option given: ${unknown}`);
  const source = parseLibrary(args.at(-1) ?? "");
  const { libraries } = server.replication;
  const others = libraries.filter(({ name }) => name !== source.name);
  if (args.length === 3 && others.length < libraries.length) {
    throw new Refusal(`ERR Library '${source.name}' already exists`);
  }
  const library = { ...source, functions: server.lua.functionsOf(source) };
  if (library.functions.length === 0) throw new Refusal("ERR No functions registered");
  const taken = library.functions.find(({ name }) => findFunction(others, name));
  if (taken !== undefined) throw new Refusal(`ERR Function ${taken.name} already exists`);
  keep(server, [...others, library]);
  return library.name;
}

function remove({ server }: Context, args: Args): Reply {
  const { libraries } = server.replication;
  const others = libraries.filter(({ name }) => name !== args[2]);
  if (others.length === libraries.length) throw new Refusal("ERR Library not found");
  keep(server, others);
  return OK;
}

function flush({ server }: Context, args: Args): Reply {
  if (args.length > 3) throw badSubcommand(args);
  if (!/^A?SYNC$/i.test(args.at(2) ?? "SYNC")) throw new Refusal("ERR FUNCTION FLUSH only supports SYNC|ASYNC option");
  keep(server, []);
  return OK;
}

function describe({ name, code, functions }: FunctionLibrary, withCode: boolean): Reply {
  const described = functions.map((one): Reply => {
    const flags = FLAGS.filter((flag) => one.flags.includes(flag)).map((text): Reply => ({ kind: "status", text }));
    return {
      kind: "map",
      items: ["name", one.name, "description", one.description, "flags", { kind: "set", items: flags }],
    };
  });
  const items = ["library_name", name, "engine", "LUA", "functions", described];
  return { kind: "map", items: withCode ? [...items, "library_code", code] : items };
}

function list({ server }: Context, args: Args): Reply {
  let withCode = false;
  let pattern: string | undefined;
  for (let at = 2; at < args.length; at++) {
    const word = args[at]?.toUpperCase();
    if (word === "WITHCODE" && !withCode) withCode = true;
    else if (word === "LIBRARYNAME" && pattern === undefined) {
      pattern = args[++at];
      if (pattern === undefined) throw new Refusal("ERR library name argument was not given");
    } else throw new Refusal(`ERR Unknown argument ${args[at]}`);
  }
  return server.replication.libraries
    .filter(({ name }) => matchesGlob(pattern?.toLowerCase() ?? "*", name.toLowerCase()))
    .map((library) => describe(library, withCode));
}

function call(readOnly: boolean, findCommand: FindCommand): Definition {
  const run = (context: Context, args: Args): Reply => {
    const { server } = context;
    const { library, found } = findFunction(server.replication.libraries, args[1]) ?? {};
    if (!library || !found) throw new Refusal("ERR Function not found");
    const [keys, rest] = keysAndArguments(args, parseInteger(args[2], "ERR Bad number of keys provided"));
    const host = new ScriptContext(context, found.flags, readOnly, findCommand);
    return server.lua.call(library, found.name, keys, rest, host);
  };
  const scriptFlags = ({ replication }: ServerState, args: Args) =>
    findFunction(replication.libraries, args[1])?.found.flags;
  return command(-3, run, { noScript: true, keys: countedKeys(2), scriptFlags });
}

const noScript = true;

export function functionCommands(findCommand: FindCommand): CommandGroup {
  return {
    fcall: call(false, findCommand),
    fcall_ro: call(true, findCommand),
    "function|load": writeCommand(-3, load, { noScript, denyOom: true }),
    "function|delete": writeCommand(3, remove, { noScript }),
    "function|flush": writeCommand(-2, flush, { noScript }),
    "function|list": command(-2, list, { noScript }),
  };
}
