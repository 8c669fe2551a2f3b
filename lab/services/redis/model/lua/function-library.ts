import { Refusal } from "../refusal.js";
import { FLAGS } from "./script.js";

/** What FUNCTION LOAD is given. */
export interface LibrarySource {
  readonly name: string;
  readonly code: string;
  /** The code without its shebang, but with its lines where they were. */
  readonly body: string;
}

export interface RegisteredFunction {
  readonly name: string;
  readonly description: string | null;
  readonly flags: readonly string[];
}

/** Each such object has its own local variables in Lua, so two servers must not share one. */
export interface FunctionLibrary extends LibrarySource {
  readonly functions: readonly RegisteredFunction[];
}

const BAD_NAME =
  "Library names can only contain letters, numbers, or underscores(_) and must be at least one character long";

export function parseLibrary(code: string): LibrarySource {
  if (!code.startsWith("#!")) throw new Refusal("ERR Missing library metadata");
  const end = code.indexOf("\n");
  if (end < 0) throw new Refusal("ERR Invalid library metadata");
  const [engine = "", ...options] = code.slice(2, end).trimEnd().split(/\s+/);
  let name: string | undefined;
  for (const option of options) {
    if (!/^name=/i.test(option)) throw new Refusal(`ERR Invalid metadata value given: ${option}`);
    if (name !== undefined) throw new Refusal("ERR Invalid metadata value, name argument was given multiple times");
    name = option.slice("name=".length).replace(/^(["'])(.*)\1$/, "$2");
  }
  if (name === undefined) throw new Refusal("ERR Library name was not given");
  if (!/^\w+$/.test(name)) throw new Refusal(`ERR ${BAD_NAME}`);
  if (engine.toLowerCase() !== "lua") throw new Refusal(`ERR Engine '${engine}' not found`);
  return { name, code, body: code.slice(end) };
}

/**
 * A part of the sandbox. `runLibrary` runs a library's code, which sees little but `redis.register_function`. It
 * answers the callbacks by name, and a list of what was registered. The callbacks later see the globals of any script.
 */
export const LIBRARY_LOADER = `
local callbacks, registered
local knownFlags = { ${FLAGS.map((flag) => `["${flag}"] = true`).join(", ")} }

local function check(isFine, complaint)
  if not isFine then error({ err = "ERR " .. complaint }) end
end

local function isText(value) return type(value) == "string" or type(value) == "number" end

local function readNamed(given)
  check(type(given) == "table", "calling redis.register_function with a single argument is only applicable to Lua " ..
    "table (representing named arguments).")
  local named = {}
  for key, value in pairs(given) do
    check(isText(key), "named argument key given to redis.register_function is not a string")
    key = string.lower(key)
    if key == "function_name" or key == "description" then
      check(isText(value), key .. " argument given to redis.register_function must be a string")
    elseif key == "callback" then
      check(type(value) == "function", "callback argument given to redis.register_function must be a function")
    else
      check(key == "flags", "unknown argument given to redis.register_function")
      check(type(value) == "table",
        "flags argument to redis.register_function must be a table representing function flags")
      for _, flag in ipairs(value) do check(isText(flag) and knownFlags[string.lower(flag)], "unknown flag given") end
    end
    named[key] = value
  end
  check(named.function_name, "redis.register_function must get a function name argument")
  check(named.callback, "redis.register_function must get a callback argument")
  return named.function_name, named.callback, named.description, named.flags
end

local function register(...)
  check(registered, "redis.register_function can only be called on FUNCTION LOAD command")
  local count, name, callback, description, flags = select("#", ...), ...
  check(count == 1 or count == 2, "wrong number of arguments to redis.register_function")
  if count == 1 then name, callback, description, flags = readNamed(name) end
  check(isText(name), "first argument to redis.register_function must be a string")
  check(type(callback) == "function", "second argument to redis.register_function must be a function")
  name = tostring(name)
  check(name:find("^[%w_]+$"), "${BAD_NAME}")
  check(not callbacks[name], "Function already exists in the library")
  callbacks[name] = callback
  registered[#registered + 1] = { name = name, description = description, flags = table.concat(flags or {}, " "):lower() }
end

local loadingApi = { register_function = register }
for name, value in pairs(redis) do
  if name == "log" or name:find("^LOG_") or name:find("VERSION") or name == "SERVER_NAME" then loadingApi[name] = value end
end
loadingApi = freeze(setmetatable(loadingApi, lacking("", "", NO_SUCH_GLOBAL)))
local whileLoading = setmetatable({ redis = loadingApi, server = loadingApi }, lacking("", "", NO_SUCH_GLOBAL))

local afterLoading = setmetatable({}, getmetatable(globals))
for name, value in pairs(globals) do afterLoading[name] = value end
local access = { __index = afterLoading, __newindex = refuse, __metatable = false }
afterLoading._G = setmetatable({}, access)
native.markFrozen(afterLoading._G)

local function runLibrary(chunk)
  callbacks, registered, access.__index = {}, {}, whileLoading
  local isLoaded, thrown = pcall(setfenv(chunk, afterLoading._G))
  local list = registered
  registered, access.__index = nil, afterLoading
  if not isLoaded then error(type(thrown) == "table" and thrown.err or "ERR " .. tostring(thrown), 0) end
  return callbacks, list
end
`;
