import { afterAll, describe, expect, it } from "vitest";
import * as commands from "../../../lab/commands/commands.js";
import { Lab } from "../../../lab/runner/lab.js";
import { locklab } from "../../support/cli.js";
import { lockFile, RELEASE, RENEW, renewing, TAKE } from "./styles.js";

const lab = new Lab(1);
afterAll(() => lab.close());

async function searched(style, trials = 250) {
  const [result] = (await commands.test(lab, lockFile({ take: TAKE, release: RELEASE, ...style }), { trials })).results;
  const bugs = result.findings.filter(({ blame, check }) => blame === "bug" && check !== "lost-update");
  return { ...result, bugs: bugs.map(({ check, cause }) => `${check} ${cause}`).sort() };
}

const IN_A_LIST = `if redis.call("LLEN", key) > 0 then return 0 end redis.call("RPUSH", key, me) return redis.call("PEXPIRE", key, ttl)`;
const scored = (ms: string) => `redis.call("ZREMRANGEBYSCORE", key, "-inf", now)
  if redis.call("ZCARD", key) > 1 then return 0 end redis.call("ZADD", key, now + ${ms}, me) return redis.call("EXPIRE", key, 600)`;

describe("a careful lock is learned, and has no bug, when it", () => {
  it.each([
    [
      "has a lease of its own in a score",
      { take: scored("8000"), release: `redis.call("ZREM", key, me)`, declared: { permits: 2 } },
      { keys: ["stock"], leaseMs: 8000 },
    ],
    [
      "counts its waiters and notes its pid in the hash that is the lock",
      {
        take: `if redis.call("HSETNX", key, "owner", me) == 0 then redis.call("HINCRBY", key, "waits", 1) return 0 end
          redis.call("HSET", key, "waits", 0) return redis.call("PEXPIRE", key, ttl)`,
        hold: `await redis.hset(key, "pid", process.pid); await work();`,
        release: `if redis.call("HGET", key, "owner") == me then redis.call("DEL", key) end`,
      },
      { keys: ["stock"], leaseMs: 3000 },
    ],
    [
      "has two keys, either of which keeps others out",
      {
        take: `if redis.call("EXISTS", "old:" .. key, key) > 0 then return 0 end redis.call("SET", "old:" .. key, me, "PX", ttl) ${TAKE}`,
        release: `if redis.call("GET", key) == me then redis.call("DEL", key, "old:" .. key) end`,
      },
      { keys: ["old:stock", "stock"], leaseMs: 3000 },
    ],
    [
      "lasts as long as a key of its owner's, which it leaves behind",
      {
        take: `local owner = redis.call("GET", key) if owner and redis.call("EXISTS", "alive:" .. owner) == 1 then return 0 end
          redis.call("SET", "alive:" .. me, 1, "PX", ttl) return redis.call("SET", key, me)`,
      },
      { keys: ["alive:*", "stock"], leaseMs: 3000 },
    ],
    [
      "releases by writing the time",
      {
        take: `if tonumber(redis.call("HGET", key, "until") or 0) > now then return 0 end
          redis.call("HSET", key, "owner", me, "until", now + ttl) return 1`,
        release: `if redis.call("HGET", key, "owner") == me then redis.call("HSET", key, "until", now) end`,
      },
      { keys: ["stock"], leaseMs: 3000 },
    ],
    ["lives in a list", { take: IN_A_LIST, release: `redis.call("LREM", key, 0, me)` }, { keys: [], leaseMs: 3000 }],
    [
      "passes itself on to the next waiter as it releases",
      {
        take: `local owner = redis.call("GET", key)
          if not owner or owner == me then redis.call("LREM", "next", 0, me) return redis.call("SET", key, me, "PX", ttl) end
          if not redis.call("LPOS", "next", me) then redis.call("RPUSH", "next", me) end`,
        release: `if redis.call("GET", key) ~= me then return end local successor = redis.call("LPOP", "next")
          if successor then redis.call("SET", key, successor, "PX", ttl) else redis.call("DEL", key) end`,
        giveUp: `redis.call("LREM", "next", 0, me)`,
      },
      { keys: ["stock"], leaseMs: 3000 },
    ],
    [
      "is a queue of tickets, with their deadlines in a second key",
      {
        take: `for _, dead in ipairs(redis.call("ZRANGEBYSCORE", "until", 0, now)) do redis.call("ZREM", key, dead) end
          redis.call("ZADD", key, "NX", redis.call("INCR", "tickets") + now, me) redis.call("ZADD", "until", now + ttl, me)
          return redis.call("ZRANK", key, me) == 0`,
        release: `redis.call("ZREM", key, me) redis.call("ZREM", "until", me)`,
        giveUp: "",
      },
      { keys: ["stock"], leaseMs: 3000 },
    ],
    [
      "takes a short lease first, and then the whole one",
      { take: TAKE.replace("ttl", "500"), hold: `if (await run(${JSON.stringify(RENEW)})) await work();` },
      { leaseMs: 3000 },
    ],
    [
      "takes no lease of over 10 s, and tells its holder so",
      {
        take: TAKE.replace("ttl", "math.min(ttl, 10000)"),
        hold: "await work({ isValid: () => performance.now() < askedAt + 0.9 * Math.min(ttlMs, 10_000) });",
      },
      { leaseMs: 3000 },
    ],
    ["adds a margin to its TTL", { take: TAKE.replace("ttl", "ttl + 15000") }, { leaseMs: 18_000 }],
    [
      "caps its renewals at 30 s",
      { hold: `setTimeout(() => clearInterval(timer), 30_000).unref(); ${renewing(RENEW)}` },
      { leaseMs: 3000, renews: true },
    ],
    ["renews without saying so", { hold: renewing(RENEW) }, { keys: ["stock"], leaseMs: 3000, renews: true }],
    ["does not wait for its release", { end: "setTimeout(() => release().catch(() => {}), 50)" }, { leaseMs: 3000 }],
    [
      "runs once a minute, and says so",
      { take: TAKE.replace("ttl", "60000"), end: "", declared: { releases: false } },
      { keys: ["stock"], leaseMs: 60_000 },
    ],
  ])("%s", async (_, style, learned) => {
    const result = await searched(style);
    expect(result).toMatchObject({ learned: { renews: false, ...learned }, bugs: [] });
    expect(result.reason).toBeUndefined();
  });
});

describe("a search blames a lock that", () => {
  it.each([
    ["stops renewing after an error", { hold: renewing(RENEW, "clearInterval(timer)") }, ["overlap no-renewal"]],
    [
      "adds jitter to its lease, and renews with no owner check",
      {
        take: TAKE.replace("ttl", "ttl + 30 * string.byte(me) % 600"),
        hold: renewing(`redis.call("PEXPIRE", key, ttl)`),
      },
      ["foreign-release unchecked-renewal"],
    ],
    ["takes no lease of over 10 s", { take: TAKE.replace("ttl", "math.min(ttl, 10000)") }, ["overlap short-lease"]],
    [
      "renews every 10 s whatever its TTL",
      { hold: renewing(RENEW).replace("ttlMs / 3", "10_000") },
      ["needless-loss no-renewal", "overlap no-renewal"],
    ],
    ["keeps nobody out", { take: TAKE.replace('"NX", ', "") }, ["overlap unknown"]],
    ["lives in a list, and never releases", { take: IN_A_LIST, end: "" }, ["unreleased unknown"]],
    [
      "renews for 3 s whatever its TTL",
      { hold: renewing(RENEW.replace("ttl", "3000")) },
      ["needless-loss late-renewal", "overlap short-lease"],
    ],
    [
      "leaves its place in the queue when it gives up",
      {
        take: `redis.call("ZADD", "queue", "NX", now, me) redis.call("PEXPIRE", "queue", ttl, "NX")
          if redis.call("ZRANK", "queue", me) > 0 or redis.call("EXISTS", key) == 1 then return 0 end
          redis.call("ZREM", "queue", me) ${TAKE}`,
      },
      ["unreleased unknown"],
    ],
  ])("%s", async (_, style, bugs) => {
    expect((await searched(style)).bugs).toEqual(bugs);
  });
});

it("takes what the first client sets up for no part of the lock", async () => {
  const take = `if redis.call("SETNX", "made", 1) == 1 then redis.call("RPUSH", key, 1) end return redis.call("LPOP", key)`;
  const { learned, bugs } = await searched({ take, release: `redis.call("RPUSH", key, 1)` });
  expect(learned).toEqual({ keys: [], leaseMs: null, renews: false });
  expect(bugs).toContain("stuck unknown");
});

it("does not take a lock that adds a margin to its TTL for one that ignores it", async () => {
  expect((await searched({ take: TAKE.replace("ttl", "ttl + 15000") }, 1)).ttlMs).toBe(3000);
});

it("lets no accepted bug hide a script that does not compile", async () => {
  const accept = ["overlap", "foreign-release"].map((check) => ({ check, reason: "known" }));
  const style = { hold: renewing("retrun 1"), release: `redis.call("DEL", key)`, declared: { accept } };
  expect((await searched(style)).reason).toContain("Error compiling script");
});

it("does not advise renewing to a lock whose renewal does nothing", async () => {
  const { notes, findings } = await searched({ hold: renewing(RENEW.replace("== me", '== "other"')) });
  expect(notes.join()).toContain("renew nothing");
  expect(findings.find(({ cause }) => cause === "slow-work").fix).toMatch(/^Make what it sends during the work renew/);
});

it("replays what it found at the second TTL, in a lock that is never seen to renew there", async () => {
  const hold = `const lost = new AbortController(); let deadline = setTimeout(() => lost.abort(), 2700);
    const timer = setInterval(() => run(${JSON.stringify(RENEW)}).then(() => deadline.refresh(), () => {}), ttlMs / 3);
    await work({ signal: lost.signal }).finally(() => { clearInterval(timer); clearTimeout(deadline); });`;
  const { report, cwd } = await locklab([
    "test",
    lockFile({ take: TAKE, release: RELEASE, hold }),
    "--trials",
    "60",
    "--json",
  ]);
  const { replay } = report.results[0].findings.find(({ cause }) => cause === "false-alarm");
  const [result] = (await locklab(["replay", replay, "--json"], { cwd })).report.results;
  expect(result).toMatchObject({ ttlMs: 30_000, findings: [{ check: "needless-loss", cause: "false-alarm" }] });
});

it("learns that a lock lasts as long as its holder's connection", async () => {
  const take = `local held = redis.call("GET", key) if held and redis.call("PUBSUB", "NUMSUB", held)[2] > 0 then return 0 end
    return redis.call("SET", key, me)`;
  const start = "const listener = redis.duplicate().on('error', () => {}); await listener.subscribe(me);";
  const { learned, ttlMs } = await searched({ start, take, end: "listener.disconnect()" }, 1);
  expect({ ...learned, ttlMs }).toMatchObject({ leaseMs: null, renews: false, ttlMs: 3000 });
});

describe("the command", () => {
  const test = (style) => locklab(["test", lockFile({ take: TAKE, release: RELEASE, ...style }), "--trials", "150"]);
  const flowing = (text: string): string => text.replace(/\s+/g, " ");

  it("says what it learned, and in the verdict's line that a renewing lock gives no signal", async () => {
    const { stdout, exitCode } = await test({ hold: renewing(RENEW) });
    expect(flowing(stdout)).toContain("The lock is the key stock, with a lease of 3.0 s, renewed every 1.0 s.");
    expect(flowing(stdout.split("\n\n").at(-1))).toMatch(
      /no bug found.* never told of a loss: 2 limits follow from that/,
    );
    expect(exitCode).toBe(0);
  });

  it.each([
    ["whose work never runs", { hold: "await work({ signal: AbortSignal.abort() })" }, "No work ever ran to its end"],
    ["with a script that does not compile", { hold: renewing("retrun 1") }, "Error compiling script"],
  ])("is inconclusive for a lock %s", async (_, style, words) => {
    const { stdout, exitCode } = await test(style);
    expect(flowing(stdout)).toMatch(new RegExp(`Inconclusive.*${words}`));
    expect(exitCode).toBe(3);
  });

  it("shows what a call throws with no fault, though it does no harm", async () => {
    const { stdout, exitCode } = await test({ end: `await release(); throw new Error("no metrics client")` });
    expect(stdout).toContain('With no fault, a call threw: "no metrics client"');
    expect(exitCode).toBe(0);
  });
});
