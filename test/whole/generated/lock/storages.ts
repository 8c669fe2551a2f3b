/**
 * Ways of keeping a lease. Each is Lua that sees `key`, `now`, `ttl` and `permits`, and defines:
 * - `holders()`: the owners whose leases stand;
 * - `put(owner)`, which writes a lease whoever has one, and `drop(owner)`, which ends one that stands;
 * - `extend(owner)`, where that is not `put` again.
 *
 * `keys` matches the names that the lab should learn. With `counts` it has room for several owners.
 */

const PROLONG_KEY = `local function extend(owner) redis.call("PEXPIRE", key, ttl) end`;
const DELETE_KEY = `local function drop(owner) redis.call("DEL", key) end`;

const STAMP = `
  local function stamp(owner) return owner .. "@" .. (now + ttl) end
  local function stamped(value)
    local owner, deadline = string.match(value or "", "^(.+)@(%d+)$")
    return owner and tonumber(deadline) > now and { owner } or {}
  end`;

const stampedString = (expiry) => `${STAMP} ${DELETE_KEY}
  local function holders() return stamped(redis.call("GET", key)) end
  local function put(owner) redis.call("SET", key, stamp(owner) ${expiry}) end`;

const scoredSet = (tidyUp) => `
  local function holders() return redis.call("ZRANGEBYSCORE", key, now + 1, "+inf") end
  local function put(owner)
    redis.call("ZREMRANGEBYSCORE", key, "-inf", now)
    redis.call("ZADD", key, now + ttl, owner)
    ${tidyUp}
  end
  local function drop(owner) redis.call("ZREM", key, owner) end`;

const expiringString = {
  keys: /^stock$/,
  takesBySetNx: true,
  lua: `${PROLONG_KEY} ${DELETE_KEY}
    local function holders() return { redis.call("GET", key) or nil } end
    local function put(owner) redis.call("SET", key, owner, "PX", ttl) end`,
};

export const STORAGES = {
  "expiring-string": expiringString,
  // Its owners are 1, 2, 3 and so on, drawn from a counter on its one server.
  "numbered-string": { ...expiringString, isNumbered: true },
  "freed-string": {
    keys: /^stock$/,
    lua: `${PROLONG_KEY}
      local function holders()
        local value = redis.call("GET", key)
        return value and value ~= "free" and { value } or {}
      end
      local function put(owner) redis.call("SET", key, owner, "PX", ttl) end
      local function drop(owner) redis.call("SET", key, "free") end`,
  },
  "stamped-string": { keys: /^stock$/, lua: stampedString("") },
  "stamped-string-tidied": { keys: /^stock$/, lua: stampedString(`, "PX", 20 * ttl`) },
  "expiring-record": {
    keys: /^stock$/,
    lua: `${PROLONG_KEY} ${DELETE_KEY}
      local function holders() return { redis.call("HGET", key, "owner") or nil } end
      local function put(owner)
        redis.call("HSET", key, "owner", owner, "since", now, "purpose", "sale")
        redis.call("PEXPIRE", key, ttl)
      end`,
  },
  "stamped-record": {
    keys: /^stock$/,
    lua: `${DELETE_KEY}
      local function holders()
        local record = redis.call("HMGET", key, "owner", "expires")
        return record[1] and tonumber(record[2]) > now and { record[1] } or {}
      end
      local function put(owner) redis.call("HSET", key, "owner", owner, "expires", now + ttl) end
      local function extend(owner) redis.call("HSET", key, "expires", now + ttl) end`,
  },
  "owner-field": {
    keys: /^stock$/,
    addsOwners: true,
    lua: `${PROLONG_KEY}
      local function holders() return redis.call("HKEYS", key) end
      local function put(owner) redis.call("HSET", key, owner, 1) redis.call("PEXPIRE", key, ttl) end
      local function drop(owner) redis.call("HDEL", key, owner) end`,
  },
  "shared-hash": {
    keys: /^locks\b/,
    lua: `${STAMP}
      local function holders() return stamped(redis.call("HGET", "locks", key)) end
      local function put(owner) redis.call("HSET", "locks", key, stamp(owner)) end
      local function drop(owner) redis.call("HDEL", "locks", key) end`,
  },
  "scored-set": { keys: /^stock$/, counts: true, addsOwners: true, lua: scoredSet("") },
  "scored-set-tidied": {
    keys: /^stock$/,
    counts: true,
    addsOwners: true,
    lua: scoredSet(`redis.call("PEXPIRE", key, 20 * ttl)`),
  },
  "key-per-owner": {
    keys: /^stock:lease:\*$/,
    counts: true,
    addsOwners: true,
    lua: `
      local prefix = key .. ":lease:"
      local function holders()
        local owners = {}
        for index, name in ipairs(redis.call("KEYS", prefix .. "*")) do owners[index] = string.sub(name, #prefix + 1) end
        return owners
      end
      local function put(owner) redis.call("SET", prefix .. owner, "held", "PX", ttl) end
      local function extend(owner) redis.call("PEXPIRE", prefix .. owner, ttl) end
      local function drop(owner) redis.call("DEL", prefix .. owner) end`,
  },
  "slot-keys": {
    keys: /^stock:slot:[\d*]$/,
    counts: true,
    lua: `
      local function slot(index) return key .. ":slot:" .. index end
      local function slotWith(value)
        for index = 1, permits do if redis.call("GET", slot(index)) == value then return slot(index) end end
      end
      local function holders()
        local owners = {}
        for index = 1, permits do owners[#owners + 1] = redis.call("GET", slot(index)) or nil end
        return owners
      end
      local function put(owner) redis.call("SET", slotWith(owner) or slotWith(false) or slot(1), owner, "PX", ttl) end
      local function extend(owner) redis.call("PEXPIRE", slotWith(owner), ttl) end
      local function drop(owner) redis.call("DEL", slotWith(owner)) end`,
  },
};
