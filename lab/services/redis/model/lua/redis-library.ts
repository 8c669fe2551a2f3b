import { errorReply, isError, type Reply } from "../../resp.js";
import { formatDouble } from "../numbers.js";
import { pushErrorTable, pushReply } from "./conversions.js";
import { type ScriptHost, sha1 } from "./script.js";
import { type Library, type Stack, Type } from "./stack.js";

/** The run in progress. */
export interface ScriptRun {
  readonly host: ScriptHost;
  /** Ends a script that has called too many commands. */
  countCommand(): void;
}

export function redisLibrary(stack: Stack, run: ScriptRun): Library {
  const raise = (message: string): never => {
    pushErrorTable(stack, `ERR ${message}`);
    return stack.api.lua_error(stack.L);
  };

  const callCommand = (): Reply => {
    const count = stack.top();
    if (count === 0) return errorReply("ERR Please specify at least one argument for this redis lib call");
    const args: string[] = [];
    for (let index = 1; index <= count; index++) {
      const type = stack.type(index);
      if (type === Type.string) args.push(stack.string(index));
      else if (type === Type.number) args.push(formatDouble(stack.number(index) + 0));
      else return errorReply("ERR Lua redis lib command arguments must be strings or integers");
    }
    run.countCommand();
    return run.host.call(args);
  };

  const withOneString = (push: (text: string) => number) => () =>
    stack.top() === 1 && stack.type(1) === Type.string
      ? push(stack.string(1))
      : pushErrorTable(stack, "ERR wrong number or type of arguments");

  return {
    call: () => {
      const reply = callCommand();
      pushReply(stack, reply, run.host.protocol);
      return isError(reply) ? stack.api.lua_error(stack.L) : 1;
    },
    pcall: () => {
      pushReply(stack, callCommand(), run.host.protocol);
      return 1;
    },
    status_reply: withOneString((text) => stack.pushRecord("ok", () => stack.pushString(text))),
    error_reply: withOneString((text) => {
      // The first word is the error's code. A single word is a message, and gets the default code.
      const message = text.replace(/^-/, "");
      return pushErrorTable(stack, (message.includes(" ") ? message : `ERR ${message}`).replace(/[\r\n]+$/, ""));
    }),
    sha1hex: () => (stack.top() === 1 ? stack.pushString(sha1(stack.string(1))) : raise("wrong number of arguments")),
    log: () => {
      if (stack.top() < 2) raise("redis.log() requires two arguments or more.");
      if (stack.api.lua_isnumber(stack.L, 1) === 0) raise("First argument must be a number (log level).");
      if (stack.number(1) <= -1 || stack.number(1) >= 4) raise("Invalid log level.");
      return 0;
    },
    setresp: () => {
      if (stack.top() !== 1) raise("redis.setresp() requires one argument.");
      const version = Math.trunc(stack.number(1));
      run.host.protocol = version === 2 || version === 3 ? version : raise("RESP version must be 2 or 3.");
      return 0;
    },
    replicate_commands: () => stack.pushBoolean(true),
    breakpoint: () => stack.pushBoolean(false),
    debug: () => 0,
  };
}

export function randomLibrary(stack: Stack, run: ScriptRun): Library {
  const integer = (index: number) => stack.api.luaL_checknumber(stack.L, index) | 0;
  return {
    random: () => {
      const fraction = run.host.random.next();
      const count = stack.top();
      if (count === 0) return stack.pushNumber(fraction);
      if (count > 2) stack.fail("wrong number of arguments");
      const low = count === 2 ? integer(1) : 1;
      const high = integer(count);
      if (low > high) stack.failArgument(count, "interval is empty");
      return stack.pushNumber(Math.floor(fraction * (high - low + 1)) + low);
    },
    randomseed: () => {
      run.host.random.seed(integer(1));
      return 0;
    },
  };
}
