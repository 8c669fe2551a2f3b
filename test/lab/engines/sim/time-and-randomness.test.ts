import { execa, execaNode } from "execa";
import { describe, expect, it } from "vitest";
import { EPOCH_MS } from "../../../../lab/engines/sim/actor.js";
import { FakeClock } from "../../../../lab/system/fake-clock.js";
import { canJumpClocks, findLibfaketime } from "../../../../lab/system/programs.js";
import { scratchFolder } from "../../../support/cli.js";
import { print, useSimulator } from "../../../support/simulate.js";

const DAY_MS = 86_400_000;
const JUMP_MS = 400 * DAY_MS;

const { stdout } = await execaNode("test/lab/engines/sim/node-names.cjs", { nodeOptions: [] });
const NAMES: string[] = JSON.parse(stdout);

/** Each by the name that it tries, before any space. Those that this Node lacks are left out. */
type Probes = Record<string, string>;
const nameOf = (key: string): string => key.split(" ")[0] ?? "";
const present = (probes: Probes) => Object.entries(probes).filter(([key]) => NAMES.includes(nameOf(key)));

const utc = (text: string): string => `Date.parse(${text} + "Z")`;
const FORMAT = 'new Intl.DateTimeFormat("sv", { timeZone: "UTC", dateStyle: "short", timeStyle: "medium" })';

/** Each gives the ms since 1970. */
const WALL_CLOCKS: Probes = {
  "Date.now": "Date.now()",
  Date: "+new Date()",
  "Date as a function": "Date.parse(Date())",
  "Date as a date's constructor": "+new (new Date(0).constructor)()",
  "Temporal.Now.instant": "Temporal.Now.instant().epochMilliseconds",
  "Temporal.Now.zonedDateTimeISO": "Temporal.Now.zonedDateTimeISO().epochMilliseconds",
  "Temporal.Now.plainDateTimeISO": utc('Temporal.Now.plainDateTimeISO("UTC").toString()'),
  "Temporal.Now.plainDateISO": utc(
    'Temporal.Now.plainDateISO("UTC").toString() + new Date().toISOString().slice(10, -1)',
  ),
  "Temporal.Now.plainTimeISO": utc(
    'new Date().toISOString().slice(0, 11) + Temporal.Now.plainTimeISO("UTC").toString()',
  ),
  "Intl.DateTimeFormat.prototype.format": utc(`${FORMAT}.format()`),
  "Intl.DateTimeFormat.prototype.formatToParts": utc(`${FORMAT}.formatToParts().map(({ value }) => value).join("")`),
  "crypto.randomUUIDv7": 'parseInt(require("crypto").randomUUIDv7().replace("-", "").slice(0, 12), 16)',
  "File.prototype.lastModified": 'new File([], "a").lastModified',
};

/** Each gives ms on a clock that no jump moves. */
const STEADY_CLOCKS: Probes = {
  "Performance.prototype.now": "performance.now()",
  "Performance.prototype.timeOrigin": "performance.timeOrigin + performance.now()",
  "Performance.prototype.mark": 'performance.mark("a").startTime',
  "Performance.prototype.measure": 'performance.measure("b").duration',
  "Performance.prototype.measure from a mark":
    '(performance.getEntriesByName("c")[0] ?? performance.mark("c"), performance.measure("d", "c").duration)',
  "Performance.prototype.eventLoopUtilization": "performance.eventLoopUtilization().idle",
  "perf_hooks.eventLoopUtilization": 'require("perf_hooks").eventLoopUtilization().idle',
  PerformanceMark: 'new PerformanceMark("a").startTime',
  "Event.prototype.timeStamp": 'new Event("a").timeStamp',
  "Event.prototype.timeStamp of Node's own event":
    "await new Promise((resolve) => { const { signal } = (c = new AbortController()); signal.onabort = (event) => resolve(event.timeStamp); c.abort() })",
  "process.hrtime": "process.hrtime()[0] * 1000",
  "process.hrtime.bigint": "Number(process.hrtime.bigint()) / 1e6",
  "process.uptime": "process.uptime() * 1000",
  "os.uptime": 'require("os").uptime() * 1000',
  "process.cpuUsage": "process.cpuUsage().user + performance.now()",
  "process.threadCpuUsage": "process.threadCpuUsage().user + performance.now()",
};

/** Each calls `done` after `ms`. */
const TIMERS: Probes = {
  setTimeout: "setTimeout(done, ms)",
  setInterval: "setInterval(function () { this.close(); done() }, ms)",
  setImmediate: "setTimeout(setImmediate, ms, done)",
  "timers.setTimeout": 'require("timers").setTimeout(done, ms)',
  "timers.setInterval": 'require("timers").setInterval(function () { this.close(); done() }, ms)',
  "timers.setImmediate": 'setTimeout(require("timers").setImmediate, ms, done)',
  "timers/promises.setTimeout": 'require("timers/promises").setTimeout(ms).then(done)',
  "timers/promises.setInterval": 'require("timers/promises").setInterval(ms).next().then(done)',
  "timers/promises.setImmediate": 'setTimeout(() => require("timers/promises").setImmediate().then(done), ms)',
  "timers/promises.scheduler": 'require("timers/promises").scheduler.wait(ms).then(done)',
  "AbortSignal.timeout": "AbortSignal.timeout(ms).onabort = done",
};

const bytes = (name: string): Probes => ({ [`crypto.${name}`]: `require("crypto").${name}(8)` });

const RANDOMNESS: Probes = {
  "Math.random": "Math.random()",
  "Crypto.prototype.randomUUID": "crypto.randomUUID()",
  "Crypto.prototype.getRandomValues": "crypto.getRandomValues(new Uint8Array(8))",
  "crypto.getRandomValues": 'require("crypto").getRandomValues(new Uint8Array(8))',
  "crypto.randomUUID": 'require("crypto").randomUUID()',
  "crypto.randomUUIDv7": 'require("crypto").randomUUIDv7()',
  "crypto.randomInt": 'require("crypto").randomInt(2 ** 40)',
  "crypto.randomFillSync": 'require("crypto").randomFillSync(Buffer.alloc(8))',
  "crypto.randomFill": 'await require("util").promisify(require("crypto").randomFill)(Buffer.alloc(8))',
  ...Object.assign({}, ...["randomBytes", "pseudoRandomBytes", "prng", "rng"].map(bytes)),
};

/** The simulator says that it cannot run these. */
const UNSUPPORTED: Probes = {
  "Atomics.waitAsync": "Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10)",
  "util.debounce": 'require("util").debounce(() => {}, 10)',
  "util.throttle": 'require("util").throttle(() => {}, 1, 10)',
  "Performance.prototype.timerify": "performance.timerify(() => {})",
  "perf_hooks.timerify": 'require("perf_hooks").timerify(() => {})',
  "perf_hooks.monitorEventLoopDelay": 'require("perf_hooks").monitorEventLoopDelay()',
  "crypto.generateKey": 'require("crypto").generateKey("hmac", { length: 64 }, () => {})',
  "crypto.generateKeyPair": 'require("crypto").generateKeyPair("ed25519", {}, () => {})',
  "crypto.generatePrime": 'require("crypto").generatePrime(16, () => {})',
  "SubtleCrypto.prototype.generateKey":
    'await crypto.subtle.generateKey({ name: "HMAC", hash: "SHA-1" }, true, ["sign"])',
};

/** What the simulator leaves as it is, and why it can. */
const LEFT_ALONE: Record<string, RegExp> = {
  "works on a time that it is given":
    /^(Date\.prototype|Temporal\.(?!Now\.)|Intl\.(DateTimeFormat|RelativeTimeFormat|Locale\..*)$|util.*\.(isDate|date)$|Performance(Measure|Entry\..*|ResourceTiming.*)$|perf_hooks\.Performance|crypto\.X509)|\.timeZoneId$|^Temporal$|\.markResourceTiming$/,
  "ends or rearms a timer": /(^|\.)clear(Timeout|Interval|Immediate)$/,
  "only prints": /^(inspector\.)?console\./,
  "belongs to real sockets, which the simulator refuses or stands in for": /^(https?|http2|net|tls)\./,
  "belongs to files, which are real": /^fs(\/promises)?\./,
  "belongs to threads and debuggers": /^(worker_threads|inspector(\/promises)?)\./,
  "blocks, which takes no virtual time": /^Atomics\.wait$/,
  "tells of the machine's load, or of how Node started":
    /^(os\.loadavg|process\.(resource|memory)Usage|vm\.measureMemory|Performance\.prototype\.nodeTiming.*)$/,
  "makes keys, which no lock's timing rests on": /^crypto\..*generate(Key|KeyPair|Prime)(Sync|s)$/,
  "only sounds like one": /\.(stopImmediatePropagation|usages|timingSafeEqual|setResourceTimingBufferSize)$/,
};

const TELLING_WORDS =
  /\b(now|time|timer|timing|hrtime|uptime|timeout|timerify|temporal|instant|date|clock|epoch|modified|elapsed|interval|immediate|delay|sleep|wait|scheduler|debounce|throttle|measure|usage|utilization|loadavg|random|rand|p?rng|uuid\w*|nonce|entropy|seed|generate)\b/;
const wordsOf = (path: string): string =>
  (path.split(".").at(-1) ?? "").replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();

it("knows every source of time and randomness that this Node has", () => {
  const tried = [WALL_CLOCKS, STEADY_CLOCKS, TIMERS, RANDOMNESS, UNSUPPORTED].flatMap(Object.keys).map(nameOf);
  const suspects = NAMES.filter((path) => TELLING_WORDS.test(wordsOf(path)) || path.startsWith("Temporal.Now."));
  expect(suspects).toEqual(expect.arrayContaining(["Date.now", "crypto.randomInt", "Event.prototype.timeStamp"]));
  const isKnown = (path: string) => tried.includes(path) || Object.values(LEFT_ALONE).some((known) => known.test(path));
  expect(suspects.filter((path) => !isKnown(path))).toEqual([]);
  // A misspelt name would leave its probe out on every Node.
  const newer = /^Temporal|v7$|^util\.|^perf_hooks\.(event|timer)|threadCpu/;
  expect(tried.filter((name) => !NAMES.includes(name) && !newer.test(name))).toEqual([]);
});

describe("in the simulator", () => {
  const { inspect, printedBy } = useSimulator();
  const jumpAt = (atMs: number) => ({
    faults: [{ kind: "client-clock-jump" as const, client: "A", when: { on: "time" as const, atMs }, byMs: JUMP_MS }],
  });
  const ONE_MINUTE = "await new Promise((resolve) => setTimeout(resolve, 60_000))";

  it.each(present(WALL_CLOCKS))("%s follows the client's clock, and its jumps", async (_, probe) => {
    const inCall = print(`const before = ${probe}; ${ONE_MINUTE}; return [before, ${probe}]`);
    const readings: number[] = await printedBy({ inCall }, jumpAt(1000));
    expect(readings.map((ms) => Math.floor((ms - EPOCH_MS) / 1000))).toEqual([0, JUMP_MS / 1000 + 60]);
  });

  it.each(present(STEADY_CLOCKS))("%s follows virtual time, and no jump", async (_, probe) => {
    const inCall = print(`let c; const before = ${probe}; ${ONE_MINUTE}; return ${probe} - before`);
    expect(await printedBy({ inCall }, jumpAt(1000))).toBeCloseTo(60_000, 2);
  });

  it.each(present(TIMERS))("%s waits in virtual time", async (_, probe) => {
    const wait = `await new Promise((done) => { ${probe} })`;
    const inCall = print(`const ms = 60_000, start = performance.now(); ${wait}; return performance.now() - start`);
    expect(await printedBy({ inCall })).toBeCloseTo(60_000, 1);
  });

  it.each(present(RANDOMNESS))("%s follows the seed", async (_, probe) => {
    const drawn = (seed: number) => printedBy({ inCall: print(`return ${probe}`) }, { seed });
    const first = await drawn(1);
    expect(await drawn(1)).toEqual(first);
    expect(await drawn(2)).not.toEqual(first);
  });

  it.each(present(UNSUPPORTED))("%s is left to the real engine", async (_, inCall) => {
    const { history } = await inspect({ inCall });
    expect(history.problem).toEqual({ kind: "unsupported", message: expect.stringContaining("--engine real") });
  });

  it.runIf(NAMES.includes("crypto.randomUUIDv7"))("a UUID of version 7 has its form", async () => {
    const uuid = await printedBy({ inCall: print('return require("crypto").randomUUIDv7()') });
    expect(uuid).toMatch(/^[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  });

  it("a client finds no marks but its own", async () => {
    const inCall = print(
      'performance.mark("a"); performance.measure("b", "a"); return performance.getEntries().length',
    );
    expect([await printedBy({ inCall }), await printedBy({ inCall })]).toEqual([2, 2]);
  });
});

describe("in a real client, every wall clock jumps", () => {
  async function expectJump(libfaketime: string | undefined): Promise<void> {
    const clock = new FakeClock(libfaketime, scratchFolder());
    clock.jump(JUMP_MS);
    const probes = present(WALL_CLOCKS);
    const script = `
      const { followFakeClock } = require("./dist/lab/engines/real/clients/node/follow-fake-clock.js");
      followFakeClock(process.env.LOCKLAB_CLOCK_FILE);
      console.log(JSON.stringify({ ${probes.map(([name, probe]) => `${JSON.stringify(name)}: ${probe}`)} }))`;
    const readings = JSON.parse((await execa(process.execPath, ["-e", script], { env: clock.env })).stdout);
    for (const [name] of probes) expect(Math.round((readings[name] - Date.now()) / JUMP_MS), name).toBe(1);
  }

  it("when it shifts its own", () => expectJump(undefined));
  it.runIf(canJumpClocks() && findLibfaketime().path)("under libfaketime", () => expectJump(findLibfaketime().path));
});
