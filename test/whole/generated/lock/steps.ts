import { STORAGES } from "./storages.js";

const ARGUMENTS = `
  local key, me, ttl, permits = KEYS[1], ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
  local time = redis.call("TIME")
  local now = time[1] * 1000 + math.floor(time[2] / 1000)`;

const HELPERS = `
  local extend = extend or put
  local function isMine()
    for _, owner in ipairs(holders()) do if owner == me then return true end end
  end`;

const HAS_ROOM = "return #holders() < permits";
const IS_MINE = "return isMine()";
const PUT = "put(me) return 1";
const TAKE = `if #holders() >= permits then return 0 end ${PUT}`;
/** The client sends a command again after a reset, which must not cost a second permit. */
const TAKE_ONCE = `if isMine() then return 1 end ${TAKE}`;
const RENEW = "if not isMine() then return 0 end extend(me) return 1";
const RENEW_ANY = "for _, owner in ipairs(holders()) do extend(owner) end return #holders()";
const RELEASE = "if not isMine() then return 0 end drop(me) return 1";
const RELEASE_ANY = "for _, owner in ipairs(holders()) do drop(owner) end return 1";
const MISTYPED = "return ismine()";

/** What a lock asks of one server. Each step takes `(redis, { key, owner })`, and answers yes or no. */
export function stepsOf({ storage, permits, slip }, ttlMs) {
  const { lua, takesBySetNx } = STORAGES[storage];
  const leaseMs = { "short-lease": ttlMs / 10, "long-lease": ttlMs * 1000 }[slip] ?? ttlMs;
  const room = slip === "extra-permit" ? permits + 1 : permits;

  function script(body) {
    // A script's text is shown in stories and sent with each command.
    const text = `${ARGUMENTS} local extend = nil ${lua} ${HELPERS} ${body}`.replace(/\s+/g, " ").trim();
    return async (redis, { key, owner }) => Boolean(await redis.eval(text, 1, key, owner, Math.ceil(leaseMs), room));
  }
  function inTwoSteps(question, action) {
    const [ask, act] = [script(question), script(action)];
    return async (redis, lease) => (await ask(redis, lease)) && act(redis, lease);
  }
  const setNx = async (redis, { key, owner }) => Boolean(await redis.set(key, owner, "PX", Math.ceil(leaseMs), "NX"));

  const careful = { take: takesBySetNx ? setNx : script(TAKE_ONCE), renew: script(RENEW), release: script(RELEASE) };
  const slipped = {
    "check-then-set": () => ({ take: inTwoSteps(HAS_ROOM, PUT) }),
    "constant-owner": () => ({ take: takesBySetNx ? setNx : script(TAKE) }),
    "unchecked-renewal": () => ({ renew: script(RENEW_ANY) }),
    "overwriting-renewal": () => ({ renew: script(PUT) }),
    "renewal-throws": () => ({ renew: script(MISTYPED) }),
    "unchecked-release": () => ({ release: script(RELEASE_ANY) }),
    "check-then-delete": () => ({ release: inTwoSteps(IS_MINE, RELEASE_ANY) }),
    "release-throws": () => ({ release: script(MISTYPED) }),
    "release-misses": () => ({ release: (redis, { key }) => careful.release(redis, { key, owner: "undefined" }) }),
  };
  return { ...careful, ...slipped[slip]?.() };
}
