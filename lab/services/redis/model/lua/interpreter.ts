import type { Reply } from "../../resp.js";
import { Refusal, Unsupported } from "../refusal.js";
import { bitLibrary } from "./bit-library.js";
import { cjsonLibrary } from "./cjson-library.js";
import { cmsgpackLibrary } from "./cmsgpack-library.js";
import { readReply, scriptError } from "./conversions.js";
import type { FunctionLibrary, LibrarySource, RegisteredFunction } from "./function-library.js";
import { overrides } from "./overrides.js";
import { randomLibrary, redisLibrary, type ScriptRun } from "./redis-library.js";
import { SANDBOX } from "./sandbox.js";
import type { Script, ScriptHost } from "./script.js";
import { Stack, Type } from "./stack.js";
import { structLibrary } from "./struct-library.js";
import { Wasm, type WasmModule } from "./wasm.js";

/** Values that stay at the bottom of the stack, by index. */
const [ERROR_HANDLER, SCRIPT_GLOBALS, ENVIRONMENT, RUN_LIBRARY] = [1, 2, 3, 4];
const [KEYS_NAME, ARGV_NAME, LIBRARIES, FUNCTIONS] = [5, 6, 7, 8];
const RESULT = FUNCTIONS + 1;

const COUNT_HOOK = 8;
const MAX_INSTRUCTIONS = 20_000_000;
const MAX_COMMANDS = 200_000;
/** Some libraries put values into a script's text, so there is no end to the scripts. */
export const MAX_CACHED_SCRIPTS = 1000;

const ENDLESS = new Unsupported("a script that never ends");

/** One Lua state. An exception that comes out of `run` has unwound C code, and leaves the state unusable. */
export class Interpreter implements ScriptRun {
  private readonly stack: Stack;
  private readonly hook: number;
  private readonly slots = new Map<string, number>();
  /** The libraries that were loaded last, each at the slot of its callbacks, less one. */
  private readonly libraries: FunctionLibrary[] = [];
  private loads = 0;
  private readonly pushString = (text: string) => this.stack.pushString(text);
  private running: ScriptHost | undefined;
  private commands = 0;

  constructor(module: WasmModule) {
    const stack = new Stack(new Wasm(module));
    const { api, L } = stack;
    this.stack = stack;
    // Not a Lua error, which the script could catch and carry on.
    this.hook = stack.wasm.addFunction("hook", () => {
      throw ENDLESS;
    });
    const lacks = () => {
      this.host.lacks(stack.string(1));
      return stack.fail(`the simulated Redis lacks ${stack.string(1)}`);
    };
    api.luaL_openlibs(L);
    if (!stack.load(SANDBOX, "@sandbox")) throw new Error(`The Lua sandbox doesn't compile: ${stack.string(-1)}`);
    stack.pushLibrary({ ...overrides(stack), lacks });
    stack.pushLibrary(randomLibrary(stack, this));
    stack.pushLibrary(redisLibrary(stack, this));
    stack.pushLibrary(cjsonLibrary(stack));
    stack.pushLibrary(bitLibrary(stack));
    stack.pushLibrary(cmsgpackLibrary(stack));
    stack.pushLibrary(structLibrary(stack));
    api.lua_pushlightuserdata(L, 0);
    if (api.lua_pcall(L, 8, 4, 0) !== 0) throw new Error(`The Lua sandbox failed: ${stack.string(-1)}`);
    stack.pushString("KEYS");
    stack.pushString("ARGV");
    stack.pushTable();
    stack.pushTable();
  }

  get host(): ScriptHost {
    if (this.running === undefined) throw new Error("No script is running");
    return this.running;
  }

  countCommand(): void {
    if (++this.commands > MAX_COMMANDS) throw ENDLESS;
  }

  /** Answers where the compiled function is kept, or throws the refusal for a syntax error. */
  compile(script: Script): number {
    const known = this.slots.get(script.sha);
    if (known !== undefined) return known;
    const { stack, slots } = this;
    const { api, L } = stack;
    // Lua would take a leading escape byte for precompiled code, which Redis refuses.
    if (!stack.load(script.body.startsWith("\x1b") ? ` ${script.body}` : script.body, "@user_script")) {
      const complaint = stack.string(-1);
      stack.pop();
      throw new Refusal(`ERR Error compiling script (new function): ${complaint}`);
    }
    // New functions then overwrite the old ones, slot by slot.
    if (slots.size >= MAX_CACHED_SCRIPTS) slots.clear();
    const slot = slots.size + 1;
    api.lua_pushvalue(L, ENVIRONMENT);
    api.lua_setfenv(L, -2);
    api.lua_rawseti(L, FUNCTIONS, slot);
    slots.set(script.sha, slot);
    return slot;
  }

  run(script: Script, keys: readonly string[], args: readonly string[], host: ScriptHost): Reply {
    this.setGlobal(KEYS_NAME, keys);
    this.setGlobal(ARGV_NAME, args);
    this.stack.api.lua_rawgeti(this.stack.L, FUNCTIONS, this.compile(script));
    return this.finish(0, host, script.sha, "@user_script");
  }

  /** Answers the refusal, since an exception would pass for one that has spoilt the state. */
  functionsOf(source: LibrarySource): RegisteredFunction[] | Refusal {
    const { stack } = this;
    const refusal = this.pushLibrary(source);
    const functions: RegisteredFunction[] = [];
    if (refusal === undefined) {
      stack.forEachPair(RESULT + 1, (_, entry) => {
        const [name = "", description = null, flags = ""] = ["name", "description", "flags"].map((field) =>
          stack.stringField(entry, field),
        );
        functions.push({ name, description, flags: flags.split(" ") });
      });
    }
    stack.api.lua_settop(stack.L, FUNCTIONS);
    return refusal ?? functions;
  }

  call(library: FunctionLibrary, name: string, keys: string[], args: string[], host: ScriptHost): Reply {
    const { stack } = this;
    stack.api.lua_rawgeti(stack.L, LIBRARIES, this.slotOf(library));
    stack.pushField(RESULT, name);
    stack.api.lua_replace(stack.L, RESULT);
    stack.pushArray(keys, this.pushString);
    stack.pushArray(args, this.pushString);
    return this.finish(2, host, name, "@user_function");
  }

  /** Leaves the library's callbacks on the stack, and then the list of what it registered. */
  private pushLibrary({ body }: LibrarySource): Refusal | undefined {
    const { stack } = this;
    const { api, L } = stack;
    api.lua_pushvalue(L, RUN_LIBRARY);
    if (!stack.load(body, "@user_function")) return new Refusal(`ERR Error compiling function: ${stack.string(-1)}`);
    api.lua_sethook(L, this.hook, COUNT_HOOK, MAX_INSTRUCTIONS);
    if (api.lua_pcall(L, 1, 2, 0) === 0) return undefined;
    return new Refusal(`ERR Error registering functions: ${stack.string(-1)}`);
  }

  private slotOf(library: FunctionLibrary): number {
    const known = this.libraries.indexOf(library);
    if (known >= 0) return known + 1;
    const index = this.loads++ % MAX_CACHED_SCRIPTS;
    const refusal = this.pushLibrary(library);
    if (refusal !== undefined) throw refusal;
    this.stack.pop();
    this.stack.api.lua_rawseti(this.stack.L, LIBRARIES, index + 1);
    this.libraries[index] = library;
    return index + 1;
  }

  /** Calls the function that is on the stack with its arguments. */
  private finish(argumentCount: number, host: ScriptHost, name: string, source: string): Reply {
    const { stack } = this;
    const { api, L } = stack;
    if (this.running !== undefined) throw new Error("A script was started from inside another");
    this.running = host;
    this.commands = 0;
    api.lua_sethook(L, this.hook, COUNT_HOOK, MAX_INSTRUCTIONS);
    const failed = api.lua_pcall(L, argumentCount, 1, ERROR_HANDLER) !== 0;
    const reply = failed ? this.readError(name, source) : readReply(stack, RESULT, host.protocol);
    api.lua_settop(L, FUNCTIONS);
    this.running = undefined;
    return reply;
  }

  private setGlobal(name: number, items: readonly string[]): void {
    const { api, L } = this.stack;
    api.lua_pushvalue(L, name);
    this.stack.pushArray(items, this.pushString);
    api.lua_rawset(L, SCRIPT_GLOBALS);
  }

  private readError(name: string, source: string): Reply {
    const { stack } = this;
    if (stack.type(RESULT) !== Type.table) {
      return scriptError(`ERR Error running script ${name}, ${stack.string(RESULT).slice(0, 100)}`);
    }
    const line = stack.stringField(RESULT, "line");
    const where = line === undefined ? "" : ` script: ${name}, on ${source}:${line}.`;
    return scriptError((stack.stringField(RESULT, "err") ?? "ERR unknown error") + where);
  }
}
