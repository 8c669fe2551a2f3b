/**
 * Writes that keep nobody out, since nothing reads them. Each gives the commands to send before each `try`, after a
 * `grant`, before the `release`, or at the `end` of a call.
 */
export const ADDITIONS = {
  nothing: {},
  metric: { try: ({ key }) => [["incr", `${key}:tries`]] },
  "expiring-metric": {
    grant: ({ key, ttlMs }) => [
      ["incr", `${key}:grants`],
      ["pexpire", `${key}:grants`, 2 * ttlMs],
    ],
  },
  "audit-key": { grant: ({ key, owner, ttlMs }) => [["set", `${key}:audit:${owner}`, Date.now(), "PX", 10 * ttlMs]] },
  "holder-note": { grant: ({ key, owner, ttlMs }) => [["set", `${key}:holder`, owner, "PX", ttlMs]] },
  "attempt-note": { try: ({ key, caller, ttlMs }) => [["set", `${key}:attempt`, caller, "PX", ttlMs / 2]] },
  "list-log": {
    grant: ({ key, owner }) => [["rpush", `${key}:log`, `${owner} in`]],
    release: ({ key, owner }) => [["rpush", `${key}:log`, `${owner} out`]],
  },
  "waiters-set": {
    try: ({ key, caller, ttlMs }) => [
      ["sadd", `${key}:waiters`, caller],
      ["pexpire", `${key}:waiters`, ttlMs],
    ],
    end: ({ key, caller }) => [["srem", `${key}:waiters`, caller]],
  },
  "release-note": { release: ({ key, owner, ttlMs }) => [["set", `${key}:released`, owner, "PX", ttlMs]] },
};
