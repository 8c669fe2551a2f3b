import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startRealEngine } from "../../../lab/engines/real/real-engine.js";
import { buildBundle } from "../../../lab/loading/build-bundle.js";
import type { History } from "../../../lab/model/history.js";
import { locklab, scratchFolder } from "../../support/cli.js";
import { keepHistory } from "../../support/evidence.js";
import { type Extras, project, projectWithLock } from "../../support/project.js";
import { describeWithPrograms } from "../../support/real-servers.js";
import { useSimulator } from "../../support/simulate.js";
import { client, describeReal, planOf } from "../engines/real/harness.js";
import { bystander } from "./bystander.js";

const { inspect } = useSimulator();

const IMPORTS = `
  import cluster from "node:cluster";
  import { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync } from "node:child_process";
  import { once } from "node:events";
  import { promisify } from "node:util";
  import { Worker } from "node:worker_threads";`;

/** A bystander, and code that defines `script`, a file that dials it. */
async function target(): Promise<{ atImport: string; port: number; connections(): number }> {
  const { port, connections } = await bystander();
  const folder = project({ "dial.cjs": `require("net").connect(${port}, "127.0.0.1").on("error", () => {})` });
  const atImport = `${IMPORTS} const script = ${JSON.stringify(join(folder, "dial.cjs"))};`;
  return { atImport, port, connections };
}

/** These ask a program for its output. Each gives the error that it met. */
const QUESTIONS = Object.entries({
  exec: 'new Promise((resolve) => exec("node " + script, resolve))',
  execFile: 'new Promise((resolve) => execFile("node", [script], resolve))',
  "a promised exec": 'promisify(exec)("node " + script).catch((error) => error)',
  "a promised execFile": 'promisify(execFile)("node", [script]).catch((error) => error)',
  execSync: '(async () => execSync("node " + script))().catch((error) => error)',
  execFileSync: '(async () => execFileSync("node", [script]))().catch((error) => error)',
  spawnSync: 'spawnSync("node", [script]).error',
});

const HELPERS = Object.entries({
  spawn: 'spawn("node", [script])',
  fork: "fork(script)",
  ChildProcess: 'new ChildProcess().spawn({ file: "node", args: ["node", script] })',
  cluster: "cluster.setupPrimary({ exec: script }), cluster.fork()",
  getBuiltinModule: 'process.getBuiltinModule("child_process").spawn("node", [script])',
  ...("execve" in process && { execve: 'process.execve(process.execPath, ["node", script])' }),
});

const REFUSAL = { kind: "lock-file", message: expect.stringMatching(/start a process \(node\).*--exec/) };
const entered = ({ events }: History): boolean => events.some(({ type }) => type === "enter");

function guardsProcesses(run: (extras: Extras) => Promise<History>): void {
  it("lets an import do without the programs that it asks", async () => {
    const { atImport, connections } = await target();
    const asks = QUESTIONS.map(([name, ask]) => `if ((await ${ask}).code !== "EACCES") throw "${name}";`);
    const history = await run({ atImport: atImport + asks.join("") });
    expect([history.problem, entered(history), connections()]).toEqual([undefined, true, 0]);
  });

  it.each(QUESTIONS)("refuses %s in a call, even if that is caught", async (_, ask) => {
    const { atImport, connections } = await target();
    expect((await run({ atImport, inCall: `try { await ${ask} } catch {}` })).problem).toEqual(REFUSAL);
    expect(connections()).toBe(0);
  });

  it.each(HELPERS)("refuses %s at import, even if that is caught", async (_, start) => {
    const { atImport, connections } = await target();
    expect((await run({ atImport: `${atImport} try { ${start} } catch {}` })).problem).toEqual(REFUSAL);
    expect(connections()).toBe(0);
  });
}

async function runCalm(extras: Extras, engine = "sim") {
  const args = ["run", "calm", "--lock", "lock.ts", "--engine", engine, "--json"];
  const { report } = await locklab(args, { cwd: projectWithLock(extras) });
  return report.error ?? report.results[0].reason ?? report.results[0].verdict;
}

describe("the simulator", () => {
  guardsProcesses(async (extras) => (await inspect(extras)).history);

  it("tells which program the lock did without", async () => {
    const cwd = projectWithLock({ atImport: `${IMPORTS} exec("getconf PATH", () => {})` });
    const { report } = await locklab(["run", "calm", "--lock", "lock.ts", "--json"], { cwd });
    expect(report.results[0].notes).toContainEqual(expect.stringContaining("tried to run getconf"));
  });

  it("names no argument or variable of a command", async () => {
    const { history } = await inspect({ atImport: IMPORTS, inCall: 'execSync("TOKEN=a/hunter2 true hunter2")' });
    expect(history.problem?.message).toMatch(/start a process \(a command\)/);
  });

  it("says which program an import that failed had been refused", async () => {
    const atImport = `${IMPORTS} if (!spawnSync("git", ["--version"]).stdout) throw new Error("no version")`;
    expect(await runCalm({ atImport })).toMatch(/no version.*git.*--exec/);
  });

  it("starts no thread, and leaves the lock to the real engine", async () => {
    const { atImport, connections } = await target();
    expect(await runCalm({ atImport: `${atImport} new Worker(script).unref()` })).toMatch(
      /worker thread.*--engine real/,
    );
    expect(connections()).toBe(0);
  });

  it("does not count the timers of a lock that it gave up on", async () => {
    const inspection = await inspect({
      atImport: `${IMPORTS} setInterval(() => {}, 10); new Worker("", { eval: true })`,
    });
    expect(inspection).toMatchObject({ history: { problem: { kind: "unsupported" } }, leakedTimers: 0 });
  });

  it("says why an import that waits for a thread never finishes", async () => {
    const atImport = `${IMPORTS} await once(new Worker("", { eval: true }), "exit")`;
    expect(await runCalm({ atImport })).toMatch(/never finished.*thread.*connect\(\).*--exec/);
  });
});

it("runs nothing of a lock file that is given as a scenario", async () => {
  const { atImport, connections } = await target();
  const cwd = projectWithLock({ atImport: `${atImport} spawnSync("node", [script])` });
  expect((await locklab(["run", "./lock.ts"], { cwd })).stderr).toMatch(/not a scenario.*after --lock/);
  expect(connections()).toBe(0);
});

describeReal("the real engine", () => {
  let engine: Awaited<ReturnType<typeof startRealEngine>>;
  beforeAll(async () => {
    engine = await startRealEngine("real", "redis");
  });
  afterAll(() => engine.close());
  async function run(extras: Extras): Promise<History> {
    const bundle = await buildBundle(join(projectWithLock(extras), "lock.ts"));
    return engine.run({ bundle, service: "redis", nodes: 1, env: {} }, planOf([client("A")])).then(keepHistory);
  }

  guardsProcesses(run);

  const inThread = (code: string): string => `new Worker(${JSON.stringify(code)}, { eval: true, workerData: script })`;
  const DATA = 'require("worker_threads").workerData';
  /** The lab ends the trial. */
  const waitingOn = (thread: string): string => `(${thread}).on("error", () => {}); await new Promise(() => {})`;

  it.each([
    ["a thread", "new Worker(script)"],
    ["a thread with flags and variables of its own", "new Worker(script, { execArgv: [], env: {} })"],
    ["a subclass's thread", "new (class extends Worker {})(script)"],
    ["a thread that catches the refusal", inThread(`try { require(${DATA}) } catch {}`)],
    ["a thread's thread", inThread(`new (require("worker_threads").Worker)(${DATA})`)],
  ])("stops a dial from %s", async (_, thread) => {
    const { atImport, port, connections } = await target();
    const { problem } = await run({ atImport, inCall: waitingOn(thread) });
    expect(problem).toEqual({ kind: "lock-file", message: expect.stringContaining(`dialled 127.0.0.1:${port}`) });
    expect(connections()).toBe(0);
  });

  it("refuses a thread's process", async () => {
    const { atImport, connections } = await target();
    const inCall = waitingOn(inThread(`require("child_process").fork(${DATA})`));
    expect((await run({ atImport, inCall })).problem).toEqual(REFUSAL);
    expect(connections()).toBe(0);
  });

  it("lets a thread reach the lab's server", async () => {
    const code = `const { parentPort, workerData } = require("worker_threads");
      const socket = require("net").connect(workerData).on("data", (data) => parentPort.postMessage(String(data)));
      socket.write("*1\\r\\n$4\\r\\nPING\\r\\n")`;
    const inConnect = `const thread = new Worker(${JSON.stringify(code)}, { eval: true, workerData: servers[0] });
      if (!String(await once(thread, "message")).includes("PONG")) throw new Error("no answer")`;
    const history = await run({ atImport: IMPORTS, inConnect });
    expect([history.problem, entered(history)]).toEqual([undefined, true]);
  });
});

describeWithPrograms(["cc"], "a native addon that works beside the event loop", () => {
  async function withAddon(extras: Extras): Promise<Extras> {
    const addon = join(scratchFolder(), "client.node");
    const flags = process.platform === "darwin" ? ["-undefined", "dynamic_lookup"] : [];
    await execa("cc", ["-shared", "-fPIC", ...flags, "-o", addon, "test/lab/sandbox/addon.c"]);
    return { ...extras, atImport: `const addon = require(${JSON.stringify(addon)}); ${extras.atImport ?? ""}` };
  }

  it.each([
    ["as it connects", { client: "(await addon(), servers[0])" }, /waits for a native addon.*--exec/],
    ["in a call", { inCall: "await addon()" }, /waits for a native addon.*--engine real/],
    ["as it is imported", { atImport: "await addon()" }, /never finished.*addon client\.node.*--exec/],
    ["nowhere", { atImport: "addon()" }, /^held$/],
  ])("is told of if a simulated lock waits for it %s", async (_, extras, outcome) => {
    expect(await runCalm(await withAddon(extras))).toMatch(outcome);
  });

  describeReal("on the real engine", () => {
    it("is named when the lock dials its socket", async () => {
      const path = JSON.stringify(join(scratchFolder(), "addon.sock"));
      const extras = await withAddon({ client: `(await addon(), ${path})` });
      expect(await runCalm(extras, "real")).toMatch(/dialled .*addon\.sock.*addon client\.node.*--exec/);
    });
  });
});
