// Instantiates wasmoon-lua5.1's binary without its JavaScript glue, which is slow and reaches for clocks and files.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { Unsupported } from "../refusal.js";

/** The address of a `lua_State`. */
export type LuaState = number;
export type NativeFunction = (L: LuaState) => number;

type Callable = (...args: number[]) => number;

export interface Exports {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  __indirect_function_table: { get(slot: number): Callable; set(slot: number, f: unknown): void; grow: Callable };
  __wasm_call_ctors(): void;
  emscripten_stack_init(): void;
  stackSave(): number;
  stackRestore(pointer: number): void;
  setThrew(threw: number, value: number): void;
  realloc(pointer: number, size: number): number;
  luaL_newstate(): LuaState;
  luaL_openlibs(L: LuaState): void;
  luaL_loadbuffer(L: LuaState, text: number, length: number, name: number): number;
  luaL_argerror(L: LuaState, index: number, message: number): never;
  luaL_checklstring(L: LuaState, index: number, length: number): number;
  luaL_checknumber(L: LuaState, index: number): number;
  luaL_where(L: LuaState, level: number): void;
  lua_checkstack(L: LuaState, extra: number): number;
  lua_concat(L: LuaState, count: number): void;
  lua_createtable(L: LuaState, items: number, fields: number): void;
  lua_error(L: LuaState): never;
  lua_gettop(L: LuaState): number;
  lua_isnumber(L: LuaState, index: number): number;
  lua_next(L: LuaState, index: number): number;
  lua_pcall(L: LuaState, args: number, results: number, handler: number): number;
  lua_pushboolean(L: LuaState, value: number): void;
  lua_pushcclosure(L: LuaState, slot: number, upvalues: number): void;
  lua_pushlightuserdata(L: LuaState, pointer: number): void;
  lua_pushlstring(L: LuaState, text: number, length: number): void;
  lua_pushnil(L: LuaState): void;
  lua_pushnumber(L: LuaState, value: number): void;
  lua_pushvalue(L: LuaState, index: number): void;
  lua_rawget(L: LuaState, index: number): void;
  lua_rawgeti(L: LuaState, index: number, key: number): void;
  lua_rawset(L: LuaState, index: number): void;
  lua_rawseti(L: LuaState, index: number, key: number): void;
  lua_replace(L: LuaState, index: number): void;
  lua_setfenv(L: LuaState, index: number): number;
  lua_sethook(L: LuaState, slot: number, mask: number, count: number): number;
  lua_settop(L: LuaState, index: number): void;
  lua_toboolean(L: LuaState, index: number): number;
  lua_tocfunction(L: LuaState, index: number): number;
  lua_tolstring(L: LuaState, index: number, length: number): number;
  lua_tonumber(L: LuaState, index: number): number;
  lua_topointer(L: LuaState, index: number): number;
  lua_type(L: LuaState, index: number): number;
}

export type WasmModule = object;

// Node's type definitions leave WebAssembly to the DOM library, which this project doesn't load.
declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<WasmModule>;
  Module: { new (bytes: Uint8Array): WasmModule; imports(module: WasmModule): { module: string; name: string }[] };
  Instance: new (module: WasmModule, imports: object) => { exports: Record<string, unknown> };
  RuntimeError: ErrorConstructor;
};

export async function compileLuaBinary(): Promise<WasmModule> {
  const path = createRequire(import.meta.url).resolve("wasmoon-lua5.1/dist/liblua5.1.wasm");
  return WebAssembly.compile(await readFile(path));
}

export const isTrap = (thrown: unknown) => thrown instanceof WebAssembly.RuntimeError;

const I32 = 0x7f;
const PAGE = 65_536;
const MEMORY_LIMIT_MB = 256;
/** Lua raises errors with longjmp, which Emscripten builds from an exception. */
const LONGJMP = Symbol("longjmp");

/** A function table takes only wasm functions. This module imports `m.f` and exports it again as one. */
function adapterModule(parameters: number[], results: number[]): WasmModule {
  const section = (id: number, ...body: number[]) => [id, body.length, ...body];
  const [m, f] = [0x6d, 0x66];
  const header = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const types = section(1, 1, 0x60, parameters.length, ...parameters, results.length, ...results);
  const imports = section(2, 1, 1, m, 1, f, 0, 0);
  const exports = section(7, 1, 1, f, 0, 0);
  return new WebAssembly.Module(Uint8Array.from([...header, ...types, ...imports, ...exports]));
}

/** One instance of the binary, with its memory. */
export class Wasm {
  readonly api: Exports;
  /** Replaced whenever the memory grows. */
  heap: Buffer;
  private readonly adapters = { function: adapterModule([I32], [I32]), hook: adapterModule([I32, I32], []) };

  constructor(module: WasmModule) {
    const provided: Record<string, unknown> = {
      invoke_vii: (slot: number, a: number, b: number) => this.catchLongjmp(slot, a, b),
      _emscripten_throw_longjmp: () => {
        throw LONGJMP;
      },
      emscripten_memcpy_js: (to: number, from: number, size: number) => {
        this.heap.copyWithin(to, from, from + size);
      },
      emscripten_resize_heap: (size: number) => this.growTo(size >>> 0),
    };
    const imports: Record<string, Record<string, unknown>> = {};
    for (const { module: group, name } of WebAssembly.Module.imports(module)) {
      // The rest serve the io and os libraries, which no script can reach.
      imports[group] = { ...imports[group], [name]: provided[name] ?? (() => 0) };
    }
    this.api = new WebAssembly.Instance(module, imports).exports as unknown as Exports;
    this.heap = Buffer.from(this.api.memory.buffer);
    this.api.emscripten_stack_init();
    this.api.__wasm_call_ctors();
  }

  /** Answers a C function pointer. */
  addFunction(kind: "function" | "hook", f: NativeFunction): number {
    const table = this.api.__indirect_function_table;
    const slot = table.grow(1);
    table.set(slot, new WebAssembly.Instance(this.adapters[kind], { m: { f } }).exports.f);
    return slot;
  }

  private catchLongjmp(slot: number, a: number, b: number): void {
    const { api } = this;
    const stackPointer = api.stackSave();
    try {
      api.__indirect_function_table.get(slot)(a, b);
    } catch (thrown) {
      if (thrown !== LONGJMP) throw thrown;
      api.stackRestore(stackPointer);
      api.setThrew(1, 0);
    }
  }

  private growTo(size: number): number {
    if (size > MEMORY_LIMIT_MB * 2 ** 20) throw new Unsupported(`a script that needs over ${MEMORY_LIMIT_MB} MB`);
    this.api.memory.grow(Math.ceil((size - this.heap.length) / PAGE) + 16);
    this.heap = Buffer.from(this.api.memory.buffer);
    return 1;
  }
}
