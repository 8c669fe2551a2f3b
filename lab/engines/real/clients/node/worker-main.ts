// The process of one client. It runs a lock for one trial after another, and must start fast: keep its imports light.

import { Socket } from "node:net";
import { setInterval, setTimeout } from "node:timers";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../../model/errors.js";
import type { LockClient, Server } from "../../../../model/lock.js";
import { addonHint, noteAddons } from "../../../../sandbox/addons.js";
import type { Bundle } from "../../../../sandbox/bundle.js";
import { connectLock } from "../../../../sandbox/connect-lock.js";
import { describeCrash } from "../../../../sandbox/crash.js";
import { compileBundle } from "../../../../sandbox/instantiate.js";
import { Tracer } from "../../../../source/tracer.js";
import { CLOCK_FILE_VARIABLE } from "../../../../system/fake-clock.js";
import { LATE_MS, msSince, PULSE_MS, STALL_MS } from "../../../../system/lab-clock.js";
import { runCall } from "../../../../workload/calls.js";
import { Cancellations } from "../../../../workload/cancellations.js";
import type { CallOrder, ClientHost, Directive } from "../../../../workload/steps.js";
import { Footprint } from "./footprint.js";
import { guardClient, hearThreads } from "./guard-client.js";
import { type ConnectSetting, type FromWorker, HEARTBEAT_MS, type ToWorker, type WorkerQuestion } from "./messages.js";

const CLOSE_MS = 200;

const channel = process.send?.bind(process);
const send = (message: FromWorker): void => void channel?.(message);
// Code that finds a channel takes it for its process manager's.
delete process.send;

let load: () => Promise<unknown>;
let lockFile: string | undefined;
let origin = 0n;
let links: readonly Server[] = [];
let footprint: Footprint | undefined;
let tracer: Tracer | undefined;
let lock: LockClient | undefined;
let openCalls = 0;
let steps = 0;
const awaitedSteps = new Map<number, (directive: Directive) => void>();

const host: ClientHost = {
  now: () => msSince(origin),
  after(ms, run) {
    const due = host.now() + ms;
    setTimeout(() => {
      const lateMs = host.now() - due;
      if (lateMs > LATE_MS) send({ type: "late", time: due, ms: lateMs });
      run();
    }, ms);
  },
  note: (note) => send({ type: "note", note }),
  get tracer() {
    return tracer;
  },
  step(report) {
    send({ type: "step", step: ++steps, report });
    return new Promise((resolve) => awaitedSteps.set(steps, resolve));
  },
};

const reached: number[] = [];

function tellReached(): void {
  if (reached.length > 0) send({ type: "reached", probes: reached.splice(0) });
}

function compile(bundle: Bundle): void {
  lockFile = bundle.file;
  try {
    load = compileBundle(bundle, (probe) => reached.push(probe) === 1 && process.nextTick(tellReached));
  } catch (error) {
    // It is the lock file's failure, and comes out where those do.
    load = () => Promise.reject(error);
  }
}

const newTracer = (longWaitMs: number): Tracer =>
  new Tracer({
    bundleFile: lockFile ?? "",
    longWaitMs,
    socket: Socket.prototype,
    now: host.now,
    // The lab knows whose process this is.
    client: () => "",
    note: (note) => send({ type: "trace", note }),
  });

async function connect({ context, env, isTraced }: ConnectSetting): Promise<string | undefined> {
  footprint = new Footprint();
  tracer = isTraced ? newTracer(context.ttlMs) : undefined;
  Object.assign(process.env, env);
  try {
    const connected = await connectLock(load, context);
    lock = connected.lock;
    host.cancellations = connected.cancels ? new Cancellations() : undefined;
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

async function call(order: CallOrder): Promise<void> {
  if (!lock) return;
  openCalls++;
  await runCall(lock, order, host);
  openCalls--;
}

async function retire(): Promise<boolean> {
  if (!lock || !footprint || openCalls > 0) return false;
  tracer?.stop();
  const close = async (client: LockClient): Promise<unknown> => client.close?.();
  await Promise.race([close(lock).catch(() => {}), sleep(CLOSE_MS)]);
  links = [];
  lock = undefined;
  awaitedSteps.clear();
  return footprint.erase();
}

function answer({ type, about }: WorkerQuestion): unknown {
  switch (type) {
    case "load":
      return compile(about);
    case "connect":
      origin = BigInt(about.origin);
      links = about.links;
      return connect(about);
    case "traffic":
      return footprint?.traffic(links.map(({ port }) => port));
    case "cancel":
      host.cancellations?.cancel(about);
      return nextTurn();
    case "retire":
      return retire();
  }
}

const refused = (message: string): void => send({ type: "refused", message });
const clockFile = process.env[CLOCK_FILE_VARIABLE];
noteAddons(() => lockFile);
hearThreads(refused);
guardClient({
  settings: () => ({ links, clockFile }),
  // An addon may take its orders through a socket of its own.
  refused: (message, dial) => refused(message + (dial?.path ? addonHint(lockFile) : "")),
  allowed: (socket) => footprint?.dialled(socket),
  mayGoWithout: () => lock === undefined,
});

// A monitor changes nothing: the process dies, or is saved by the lock's own handler, as it would in production.
process.on("uncaughtExceptionMonitor", (error, cause) => {
  const handled = process.listenerCount("uncaughtException") > 0 || process.hasUncaughtExceptionCaptureCallback();
  if (handled) return;
  tracer?.threw(error);
  tellReached();
  send({ type: "crash", ...describeCrash(error, cause) });
});
process.on("exit", () => {
  tracer?.called("exit");
  tellReached();
});

process.on("message", async (message: ToWorker) => {
  if (message.type === "call") await call(message.order);
  else if (message.type === "directive") awaitedSteps.get(message.step)?.(message.directive);
  else send({ type: "answer", to: message.type, value: await answer(message) });
});
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
setInterval(() => {
  send({ type: "heartbeat" });
  if (lock) tracer?.flush();
}, HEARTBEAT_MS);

// A client that stalls while it waits for the lock can miss its moment too.
let lastPulse = process.hrtime.bigint();
setInterval(() => {
  const lateMs = msSince(lastPulse) - PULSE_MS;
  lastPulse = process.hrtime.bigint();
  if (lock && lateMs > STALL_MS) send({ type: "late", time: host.now() - lateMs, ms: lateMs });
}, PULSE_MS);

// Node makes these at their first use, which would otherwise count as a lock's footprint.
void [process.stdout, process.stderr];
