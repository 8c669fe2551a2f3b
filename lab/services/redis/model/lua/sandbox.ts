import { REDIS_VERSION } from "../version.js";
import { LIBRARY_LOADER } from "./function-library.js";

/** The Valkey whose own names the model also answers to. */
const VALKEY_VERSION = "9.1.0";

const withNumber = (version: string) =>
  `"${version}", ${version.split(".").reduce((number, part) => number * 256 + Number(part), 0)}`;

/**
 * Builds what a script can see, and returns the error handler, the table of globals, the scripts' environment
 * and the loader of libraries.
 * Redis patches Lua to have read-only tables; here each is an empty stand-in that reads through to the real one.
 */
export const SANDBOX = `
local native, random, redis, cjson, bit, cmsgpack, struct, null = ...
local getinfo = debug.getinfo

local NO_SUCH_GLOBAL = "Script attempted to access nonexistent global variable '%s'"

local function refuse() error("Attempt to modify a readonly table", 2) end

local function freeze(contents)
  local standIn = setmetatable({}, { __index = contents, __newindex = refuse, __metatable = false })
  native.markFrozen(standIn)
  return standIn
end

local function lacking(prefix, names, otherwise)
  local listed = {}
  for name in names:gmatch("%S+") do listed[name] = true end
  return { __index = function(_, name)
    if listed[name] then native.lacks(prefix .. name) end
    if otherwise then error(otherwise:format(tostring(name)), 2) end
  end }
end

redis.LOG_DEBUG, redis.LOG_VERBOSE, redis.LOG_NOTICE, redis.LOG_WARNING = 0, 1, 2, 3
redis.REPL_NONE, redis.REPL_AOF, redis.REPL_SLAVE, redis.REPL_REPLICA, redis.REPL_ALL = 0, 1, 2, 2, 3
redis.REDIS_VERSION, redis.REDIS_VERSION_NUM = ${withNumber(REDIS_VERSION)}
redis.VALKEY_VERSION, redis.VALKEY_VERSION_NUM = ${withNumber(VALKEY_VERSION)}
redis.SERVER_NAME = "valkey"
setmetatable(redis, lacking("redis.", "set_repl acl_check_cmd"))

cjson.null, cjson._NAME, cjson._VERSION = null, "cjson", "2.1.0"
setmetatable(cjson, lacking("cjson.", [[new decode_max_depth decode_invalid_numbers encode_keep_buffer
  encode_number_precision encode_max_depth encode_invalid_numbers encode_sparse_array decode_array_with_array_mt]]))

math.random, math.randomseed = random.random, random.randomseed
string.format, table.insert = native.format, native.insert
getmetatable("").__metatable = freeze({ __index = freeze(string) })

local globals = {
  redis = freeze(redis), cjson = freeze(cjson), bit = freeze(bit), cmsgpack = freeze(cmsgpack), struct = freeze(struct),
  math = freeze(math), string = freeze(string), table = freeze(table),
}
globals.server = globals.redis
globals.os = freeze(setmetatable({}, lacking("os.", "clock")))
for name in ([[_VERSION assert error getmetatable ipairs next pairs pcall rawequal rawget rawset select setmetatable
  tonumber tostring type unpack xpcall]]):gmatch("%S+") do
  globals[name] = native[name] or _G[name]
end
setmetatable(globals, lacking("Lua's ", "coroutine load loadstring collectgarbage gcinfo", NO_SUCH_GLOBAL))
globals._G = freeze(globals)

local function describeError(thrown)
  local message = type(thrown) == "table" and rawget(thrown, "err") or "ERR " .. native.tostring(thrown)
  local level, frame = 2, getinfo(2, "Sl")
  while frame and not frame.source:find("^@user_") do
    level = level + 1
    frame = getinfo(level, "Sl")
  end
  return { err = message, line = frame and frame.currentline }
end

${LIBRARY_LOADER}
return describeError, globals, globals._G, runLibrary
`;
