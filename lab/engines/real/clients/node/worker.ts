import type { Bundle } from "../../../../sandbox/bundle.js";
import { noteReached } from "../../../../source/code-map.js";
import { type FakeClock, withFakeClock } from "../../../../system/fake-clock.js";
import { packagePath } from "../../../../system/paths.js";
import type { Processes } from "../../../../system/processes.js";
import { inTime } from "../../../../system/waiting.js";
import { ClientProcess, type ProcessKind } from "../client-process.js";
import type { FromWorker, ToWorker, WorkerQuestion, WorkerQuestions, WorkerReport } from "./messages.js";

const MAIN = packagePath("dist/lab/engines/real/clients/node/worker-main.js");

/** Dozens of these share the cores and mostly wait, so optimising their code or shrinking their heaps never pays. */
const MOSTLY_IDLE = ["--no-opt", "--single-threaded", "--no-memory-reducer", "--initial-old-space-size=32"];

/** An idle worker can load any bundle, and is quickest with the one that it has. */
export const nodeWorkers = (processes: Processes, libfaketime: string | undefined): ProcessKind<Bundle, Worker> => ({
  start: (_, jumpsClock) =>
    jumpsClock ? withFakeClock(processes, libfaketime, (clock) => new Worker(processes, clock)) : new Worker(processes),
  choose: (idle, bundle) => idle.find((worker) => worker.bundle === bundle) ?? idle[0],
  prepare: (worker, bundle) => worker.load(bundle),
});

/** A Node process that runs lock files. */
export class Worker extends ClientProcess {
  bundle: Bundle | undefined;
  /** Grows for as long as its event loop turns. */
  heartbeats = 0;
  onReport: (report: WorkerReport) => void = () => {};
  onEnd: (how: string) => void = () => {};
  private readonly questions = new Map<
    keyof WorkerQuestions,
    { resolve(value: unknown): void; reject(error: Error): void }
  >();

  constructor(processes: Processes, clock?: FakeClock) {
    const args = ["--unhandled-rejections=throw", ...MOSTLY_IDLE, MAIN];
    super(processes.start(process.execPath, args, { ipc: true, stdout: "ignore", env: { ...clock?.env } }), clock);
    this.child.subprocess.on("message", (message: FromWorker) => this.receive(message));
    void this.child.ended.then((how) => {
      this.alive = false;
      this.onEnd(how);
      for (const { reject } of this.questions.values()) reject(new Error(`A client's process ended (${how}).`));
    });
  }

  async load(bundle: Bundle): Promise<void> {
    if (this.bundle !== bundle) await inTime("a client's process to start", this.ask("load", bundle));
    this.bundle = bundle;
  }

  /** Rejects if the process ends first. */
  ask<Type extends keyof WorkerQuestions>(type: Type, about: Parameters<WorkerQuestions[Type]>[0]) {
    return new Promise<ReturnType<WorkerQuestions[Type]>>((resolve, reject) => {
      if (!this.alive) throw new Error("A client's process has ended.");
      this.questions.set(type, { resolve, reject });
      this.send({ type, about } as WorkerQuestion);
    });
  }

  send(message: ToWorker): void {
    // A failure here means that the process has ended, which `onEnd` tells.
    if (this.child.subprocess.connected) this.child.subprocess.send(message, () => {});
  }

  private receive(message: FromWorker): void {
    if (message.type === "heartbeat") this.heartbeats++;
    else if (message.type === "reached") this.bundle && noteReached(this.bundle, message.probes);
    else if (message.type === "answer") this.questions.get(message.to)?.resolve(message.value);
    else this.onReport(message);
  }
}
