import { isDeepStrictEqual } from "node:util";
import { countedFrom, type KeyState, keyName, withoutDueFields } from "../../../model/keys.js";
import type { LabClock } from "../../../system/lab-clock.js";
import type { Admin } from "./admin.js";

/** It writes nothing, so replicas hear nothing of it. SCAN, unlike KEYS, also removes what has expired. */
const SNAPSHOT = `
  local read = {
    string = function(key) return { "", redis.call("GET", key) } end,
    hash = function(key) return redis.call("HGETALL", key) end,
    set = function(key) return redis.call("SMEMBERS", key) end,
    zset = function(key) return redis.call("ZRANGE", key, 0, -1, "WITHSCORES") end,
  }
  local time = redis.call("TIME")
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local function fieldExpiries(key, values)
    local expiries = {}
    for at = 1, #values, 2 do
      -- Before Redis 7.4 this fails. In a field's last millisecond it says that the field is gone.
      local expiry = redis.pcall("HPEXPIRETIME", key, "FIELDS", 1, values[at])[1] or -1
      if expiry ~= -1 then expiries[#expiries + 1] = { values[at], expiry < 0 and now or expiry } end
    end
    return expiries
  end
  local rows = {}
  for database in string.gmatch(redis.call("INFO", "keyspace"), "db(%d+):") do
    redis.call("SELECT", database)
    local page = { "0" }
    repeat
      page = redis.call("SCAN", page[1], "COUNT", 1000)
      for _, key in ipairs(page[2]) do
        local kind = redis.call("TYPE", key).ok
        local values = read[kind] and read[kind](key) or {}
        local fields = kind == "hash" and fieldExpiries(key, values) or {}
        -- A hash whose fields have all run out stays for a moment.
        if kind ~= "hash" or #values > 0 then
          rows[#rows + 1] = { database, key, read[kind] and kind or "list", redis.call("PEXPIRETIME", key), values, fields }
        end
      end
    until page[1] == "0"
  end
  return { now, rows }`;

type Row = [
  database: string,
  key: string,
  type: KeyState["type"],
  expiresAt: number,
  values: string[],
  fieldsExpireAt: [string, number][],
];

const byName = ([first]: [string, unknown], [second]: [string, unknown]) => (first < second ? -1 : 1);

/** Sees what happened to one server's keys, by comparing snapshots. */
export class Keyspace {
  private states = new Map<string, KeyState>();
  private rows: Row[] = [];

  constructor(
    private readonly clock: LabClock,
    private readonly admin: Admin,
  ) {}

  /** Each key that changed since the last look. Running out is no change: nobody did it. */
  async changes(): Promise<KeyState[]> {
    const seen = [...this.states.values()];
    const serverTime = await this.look();
    const before = new Map(seen.map((state) => [state.key, withoutDueFields(state, serverTime)]));
    const changed = [...this.states.values()].filter((state) => !isDeepStrictEqual(state, before.get(state.key)));
    for (const { key, type, expiresAt } of before.values()) {
      const removed = type !== "none" && !this.states.has(key) && (expiresAt === null || expiresAt >= serverTime);
      if (removed) changed.push({ key, type: "none", items: [], expiresAt: null });
    }
    return changed;
  }

  async all(): Promise<KeyState[]> {
    await this.look();
    return [...this.states.values()];
  }

  /** `names` are as a history has them, with their database. */
  async delete(names: readonly string[], fields?: readonly string[]): Promise<void> {
    if (fields?.length === 0) return;
    for (const [database, key] of this.rows) {
      if (!names.includes(keyName(Number(database), key))) continue;
      await Promise.all([
        this.admin.call("SELECT", database),
        fields ? this.admin.call("HDEL", key, ...fields) : this.admin.call("DEL", key),
      ]);
    }
  }

  private async look(): Promise<number> {
    const [serverTime, rows] = await this.admin.call<[number, Row[]]>("EVAL", SNAPSHOT, "0");
    this.rows = rows;
    this.states = new Map(rows.map((row) => this.stateOf(row)).map((state) => [state.key, state]));
    return serverTime - this.clock.epochMs;
  }

  private stateOf([database, key, type, expiresAt, values, fieldsExpireAt]: Row): KeyState {
    const items: KeyState["items"] = [];
    for (const [index, value] of values.entries()) {
      if (type === "set") items.push([value, ""]);
      else if (index % 2 === 0) items.push([value, values[index + 1] ?? ""]);
    }
    // A large hash or set can change its order with no write.
    if (type !== "zset") items.sort(byName);
    return countedFrom(this.clock.epochMs, {
      key: keyName(Number(database), key),
      type,
      items,
      expiresAt: expiresAt < 0 ? null : expiresAt,
      ...(fieldsExpireAt.length > 0 && { fieldsExpireAt: fieldsExpireAt.sort(byName) }),
    });
  }
}
