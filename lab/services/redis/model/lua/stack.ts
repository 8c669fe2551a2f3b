import { Unsupported } from "../refusal.js";
import type { Exports, LuaState, NativeFunction, Wasm } from "./wasm.js";

export const Type = { nil: 0, boolean: 1, lightUserdata: 2, number: 3, string: 4, table: 5, function: 6 } as const;
export const GLOBALS = -10_002;

/** Functions by their name in Lua. They take their arguments from the stack, and answer how many results they left. */
export type Library = Record<string, NativeFunction>;

const SHORT_STRING = 48;
const MAX_NESTING = 500;

/** The stack of one Lua state, with byte strings passed in and out. Coroutines are left out, so there is no other. */
export class Stack {
  readonly api: Exports;
  readonly L: LuaState;
  private readonly lengthCell: number;
  private scratch = 0;
  private scratchSize = 0;

  constructor(readonly wasm: Wasm) {
    this.api = wasm.api;
    this.L = this.api.luaL_newstate();
    this.lengthCell = this.api.realloc(0, 4);
  }

  top(): number {
    return this.api.lua_gettop(this.L);
  }

  pop(): void {
    this.api.lua_settop(this.L, -2);
  }

  type(index: number): number {
    return this.api.lua_type(this.L, index);
  }

  number(index: number): number {
    return this.api.lua_tonumber(this.L, index);
  }

  /** Turns a number into a string in place, as Lua does. Other types read as empty. */
  string(index: number): string {
    const start = this.api.lua_tolstring(this.L, index, this.lengthCell);
    const { heap } = this.wasm;
    return heap.toString("latin1", start, start + heap.readUInt32LE(this.lengthCell));
  }

  checkString(index: number): string {
    this.api.luaL_checklstring(this.L, index, 0);
    return this.string(index);
  }

  optionalInteger(index: number, otherwise: number): number {
    return this.type(index) <= Type.nil ? otherwise : this.api.luaL_checknumber(this.L, index) | 0;
  }

  pushNumber(value: number): 1 {
    this.api.lua_pushnumber(this.L, value);
    return 1;
  }

  pushBoolean(value: boolean): 1 {
    this.api.lua_pushboolean(this.L, value ? 1 : 0);
    return 1;
  }

  pushString(text: string): 1 {
    this.api.lua_pushlstring(this.L, this.write(text), text.length);
    return 1;
  }

  pushArray<T>(items: readonly T[], pushItem: (item: T) => void): void {
    const { api, L } = this;
    api.lua_createtable(L, items.length, 0);
    let index = 0;
    for (const item of items) {
      pushItem(item);
      api.lua_rawseti(L, -2, ++index);
    }
  }

  pushTable(): void {
    this.api.lua_createtable(this.L, 0, 0);
  }

  /** Pushes a table with one field. */
  pushRecord(name: string, pushValue: () => void): 1 {
    this.pushTable();
    this.setField(name, pushValue);
    return 1;
  }

  pushLibrary(library: Library): void {
    this.pushTable();
    for (const [name, f] of Object.entries(library)) {
      this.setField(name, () => this.api.lua_pushcclosure(this.L, this.wasm.addFunction("function", f), 0));
    }
  }

  /** Sets a field of the table on top. */
  setField(name: string, pushValue: () => void): void {
    this.pushString(name);
    pushValue();
    this.api.lua_rawset(this.L, -3);
  }

  /** Pushes a field of the table at an absolute index, and answers its type. */
  pushField(table: number, name: string): number {
    this.pushString(name);
    this.api.lua_rawget(this.L, table);
    return this.type(-1);
  }

  stringField(table: number, name: string): string | undefined {
    const type = this.pushField(table, name);
    const text = type === Type.string || type === Type.number ? this.string(-1) : undefined;
    this.pop();
    return text;
  }

  /** Visits each pair of the table at an absolute index, by the stack indexes of its key and value. */
  forEachPair(table: number, visit: (key: number, value: number) => void): void {
    this.api.lua_pushnil(this.L);
    const key = this.top();
    while (this.api.lua_next(this.L, table) !== 0) {
      visit(key, key + 1);
      this.api.lua_settop(this.L, key);
    }
  }

  /** Makes room to convert one more level of a nested value. */
  descend(depth: number): void {
    if (depth > MAX_NESTING || this.api.lua_checkstack(this.L, 8) === 0) {
      throw new Unsupported(`Lua values nested over ${MAX_NESTING} deep`);
    }
  }

  /** Leaves the compiled chunk on the stack, or else its syntax error. */
  load(source: string, name: string): boolean {
    const text = this.write(source + name);
    return this.api.luaL_loadbuffer(this.L, text, source.length, text + source.length) === 0;
  }

  /** Raises a Lua error that starts with the caller's position. */
  fail(message: string): never {
    this.api.luaL_where(this.L, 1);
    this.pushString(message);
    this.api.lua_concat(this.L, 2);
    return this.api.lua_error(this.L);
  }

  failArgument(index: number, message: string): never {
    return this.api.luaL_argerror(this.L, index, this.write(message));
  }

  /** Copies text to the scratch area as a C string. It stays valid until the next copy. */
  private write(text: string): number {
    const { length } = text;
    if (length >= this.scratchSize) {
      this.scratchSize = length * 2 + 1024;
      this.scratch = this.api.realloc(this.scratch, this.scratchSize);
    }
    const { scratch } = this;
    const { heap } = this.wasm;
    if (length > SHORT_STRING) heap.write(text, scratch, "latin1");
    else for (let index = 0; index < length; index++) heap[scratch + index] = text.charCodeAt(index);
    heap[scratch + length] = 0;
    return scratch;
  }
}
