import { resolve } from "node:path";
import { project } from "../../support/project.js";

interface Style {
  /** Lua, with `key`, `me`, `ttl` and `now`. Whatever is true grants. */
  take: string;
  release: string;
  /** JavaScript that begins the call. */
  start?: string;
  /** JavaScript that works under the lock, with `work`, `askedAt` and `run(lua)`. */
  hold?: string;
  /** JavaScript that ends the call, with `release()`. */
  end?: string;
  /** Lua for a call that did not get the lock. */
  giveUp?: string;
  declared?: object;
}

const PRELUDE = `local key, me, ttl = KEYS[1], ARGV[1], tonumber(ARGV[2])
  local time = redis.call("TIME") local now = time[1] * 1000 + math.floor(time[2] / 1000) `;

export const TAKE = `return redis.call("SET", key, me, "NX", "PX", ttl)`;
export const RENEW = `if redis.call("GET", key) == me then return redis.call("PEXPIRE", key, ttl) end`;
export const RELEASE = `if redis.call("GET", key) == me then redis.call("DEL", key) end`;

/** The path of a lock file in this style. */
export function lockFile(style: Style) {
  const { take, release, giveUp, hold = "await work()", end = "await release()", declared = {} } = style;
  const source = `
    import { Redis } from "ioredis";
    import { poll } from ${JSON.stringify(resolve("test/whole/mutants/bases/common.ts"))};
    export default {
      name: "styled", ...${JSON.stringify(declared)},
      connect({ servers, ttlMs, waitMs }) {
        const redis = new Redis(servers[0]).on("error", () => {});
        return {
          async withLock(key, work) {
            const me = crypto.randomUUID();
            ${style.start ?? ""}
            let askedAt;
            const run = (lua) => redis.eval(${JSON.stringify(PRELUDE)} + lua, 1, key, me, ttlMs);
            const release = () => run(${JSON.stringify(release)});
            if (!(await poll({ ttlMs, waitMs }, () => (askedAt = performance.now(), run(${JSON.stringify(take)}))))) return ${giveUp !== undefined ? `run(${JSON.stringify(giveUp)}).then(release)` : ""};
            try { ${hold} } finally { ${end} }
          },
          close: () => redis.disconnect(),
        };
      },
    };`;
  return `${project({ "lock.ts": source })}/lock.ts`;
}

export const renewing = (lua: string, onError = ""): string => `
  const timer = setInterval(() => run(${JSON.stringify(lua)}).catch(() => { ${onError} }), ttlMs / 3);
  await work().finally(() => clearInterval(timer));`;
