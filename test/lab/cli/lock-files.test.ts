import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import * as commands from "../../../lab/commands/commands.js";
import { FIRST_PID } from "../../../lab/engines/sim/sim-world.js";
import { UsageError } from "../../../lab/model/errors.js";
import { locklab } from "../../support/cli.js";
import { type Extras, project, projectWithLock } from "../../support/project.js";
import { workbench } from "../../support/shards.js";
import { describeReal } from "../engines/real/harness.js";
import { bystander } from "../sandbox/bystander.js";

const { lab } = workbench();

type Run = Awaited<ReturnType<typeof locklab>>;

const search = (cwd: string): Promise<Run> => locklab(["test", "lock.ts", "--trials", "5", "--json"], { cwd });

/** One short trial, which is enough for a real engine to meet the lock's code. */
function runCalm(engine: string, extras: Extras, ...flags: string[]): Promise<Run> {
  const args = ["run", "calm", "--lock", "lock.ts", "--engine", engine, "--json", ...flags];
  return locklab(args, { cwd: projectWithLock(extras) });
}

function expectRefusal({ exitCode, stderr, report }: Run, message: RegExp): void {
  expect(report).toMatchObject({ exitCode: 2, error: expect.stringMatching(message), results: [] });
  expect(stderr).toBe(`locklab: ${report.error}`);
  expect(exitCode).toBe(2);
}

function expectResult({ exitCode, stderr, report }: Run, expectedExitCode: number, result: object): void {
  expect(report).toMatchObject({ exitCode: expectedExitCode, results: [result] });
  expect(stderr).toBe("");
  expect(exitCode).toBe(expectedExitCode);
}

describe("a file that is no lock", () => {
  it.each([
    ["throws on import", 'throw new Error("no config")', /threw while it was imported: no config/],
    ["has a syntax error", "\nexport default {{", /cannot be loaded: lock\.ts:2: /],
    ["imports a missing package", 'import "not-installed"', /Could not resolve "not-installed"\. Is it installed/],
    ["imports a missing file", 'import "./gone.js"', /Could not resolve "\.\/gone\.js"\. Check the path/],
    ["has no default export", "export const lock = {}", /default export has no connect\(\)/],
    ["has no name", "export default { connect() {} }", /not a lock definition.*name/],
    ["misspells a field", 'export default { name: "a", renew: true, connect() {} }', /not a lock definition.*renew/],
    ["connects to nothing", 'export default { name: "a", connect() {} }', /must return an object with withLock/],
    ["fails to connect", 'export default { name: "a", connect() { throw "no" } }', /connect\(\) failed: no/],
    ["exits on import", "process.exit(0)", /ended its process before its first call: process\.exit\(0\)/],
    ["exits in connect", 'export default { name: "a", connect() { process.exit(4) } }', /process\.exit\(4\)/],
    ["never finishes its import", "await new Promise(() => {})", /import never finished/],
    ["never connects", 'export default { name: "a", connect: () => new Promise(() => {}) }', /connect/],
  ])("is refused when it %s", async (_, source, message) => {
    expectRefusal(await search(project({ "lock.ts": source })), message);
  });
});

describe("a search", () => {
  it("is inconclusive when nobody acquires, and quotes the first rejection", async () => {
    const run = await search(projectWithLock({ inCall: 'throw new Error("bad tenant")' }));
    expectResult(run, 3, { verdict: "inconclusive", reason: expect.stringContaining('rejection was: "bad tenant"') });
  });

  it("is inconclusive when the model lacks a command, even one whose failure is caught", async () => {
    const run = await search(projectWithLock({ inCall: 'await redis.pfadd("callers", key).catch(() => {})' }));
    expectResult(run, 3, { verdict: "inconclusive", reason: expect.stringMatching(/lacks PFADD.*--engine real/) });
  });

  it("ends when the lock spins for ever", async () => {
    expectRefusal(await search(projectWithLock({ inCall: "for (;;);" })), /without yielding/);
  });

  it("reports an exit in a call as a crash", async () => {
    const crash = { check: "crash", blame: "bug", summary: expect.stringContaining("process.exit(7)") };
    const run = await search(projectWithLock({ inCall: "process.exit(7)" }));
    expectResult(run, 1, { verdict: "violated", findings: [expect.objectContaining(crash)] });
  });
});

const LEARNED = expect.stringMatching(/^The lock is the key stock, with a lease of [12]\.0 s\.$/);

function onEachEngine(engine: string): void {
  it("notes a leaked timer, and ends all the same", async () => {
    const run = await runCalm(engine, { inConnect: "setInterval(() => {}, 100)" });
    expectResult(run, 0, {
      verdict: "held",
      notes: [LEARNED, expect.stringContaining("1 timer running after close()")],
    });
  });

  it("keeps what the lock prints out of its own output", async () => {
    const noise = 'console.log("hello"); process.stderr.write("x"); fs.writeSync(1, "y"); fs.writeSync(2, "z")';
    const run = await runCalm(engine, { atImport: noise, inCall: noise });
    expectResult(run, 0, { verdict: "held", notes: [LEARNED, expect.stringContaining('Its first line: "hello"')] });
  });

  it("does not listen to what the lock tells a process manager", async () => {
    expectResult(await runCalm(engine, { inConnect: 'process.send?.("ready")' }), 0, { verdict: "held" });
  });

  it.each([
    ["ioredis", { client: "{ ...servers[0], tls: {} }" }],
    ["node-redis", { inConnect: "await createClient({ socket: { ...servers[0], tls: true } }).connect()" }],
  ])("refuses TLS through %s", async (_, extras) => {
    expectRefusal(await runCalm(engine, extras), /asked for TLS/);
  });

  it("maps a variable to the server with --env", async () => {
    const run = await runCalm(engine, { client: "process.env.CACHE_URL" }, "--env", "CACHE_URL={url}");
    expectResult(run, 0, { verdict: "held" });
  });

  it.each([
    ["in a URL", "redis://user:hunter2@{host}:{port}"],
    ["in a query", "redis://{host}:{port}?password=hunter2"],
  ])("saves no password given %s", async (_, url) => {
    // The crash makes a finding, so that a plan and a history are saved, and it quotes the URL as errors often do.
    const inCall = 'await redis.get(key); Promise.reject(new Error("lost " + process.env.CACHE_URL))';
    const flags = ["--env", `CACHE_URL=${url}`, "--env", "CACHE_PASSWORD=hunter2"];
    const { cwd, exitCode, stdout } = await runCalm(engine, { client: "process.env.CACHE_URL", inCall }, ...flags);
    const folder = join(cwd, "locklab-report");
    const saved = readdirSync(folder);
    expect(exitCode).toBe(1);
    expect(saved).toEqual(expect.arrayContaining(["mine.calm.history.json", "mine.calm.plan.json", "report.json"]));
    for (const file of saved) expect(readFileSync(join(folder, file), "utf8")).not.toContain("hunter2");
    expect(stdout).not.toContain("hunter2");
  });

  // Each swallows its error: the lab must speak up by itself.
  const dials = {
    ioredis: 'new Redis(PORT, "127.0.0.1").on("error", () => {})',
    "node-redis": 'createClient({ url: "redis://127.0.0.1:PORT" }).on("error", () => {}).connect().catch(() => {})',
    "net.connect": 'try { net.connect(PORT, "127.0.0.1") } catch {}',
    "net.Socket": 'try { new net.Socket().connect(PORT, "127.0.0.1") } catch {}',
    fetch: 'await fetch("http://127.0.0.1:PORT").catch(() => {})',
  };
  // The simulator meets a lock first. Only a dial that it does not see puts the real engine's own guard to the test.
  const isOnEngine = `process.pid ${engine === "sim" ? ">=" : "<"} ${FIRST_PID}`;
  describe.each(["atImport", "inConnect", "inCall"])("a dial to another address, %s", (stage) => {
    it.each(Object.entries(dials))("is stopped through %s", async (_, dial) => {
      const { port, connections } = await bystander();
      const folder = projectWithLock({ [stage]: `if (${isOnEngine}) { ${dial.replace("PORT", String(port))} }` });
      const error = await commands.run(lab, ["calm"], [join(folder, "lock.ts")], { engine }).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(UsageError);
      expect(error.message).toContain(`dialled 127.0.0.1:${port}, which the lab did not give it`);
      expect(connections()).toBe(0);
    });
  });
}

describe("the simulator", () => onEachEngine("sim"));
describeReal("the real engine", () => onEachEngine("real"));
