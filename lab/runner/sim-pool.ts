import { type ChildProcess, fork } from "node:child_process";
import pLimit, { type LimitFunction } from "p-limit";
import { onExit } from "signal-exit";
import { UsageError } from "../model/errors.js";
import type { LockProgram } from "../sandbox/connect-lock.js";
import { noteReached } from "../source/code-map.js";
import { packagePath } from "../system/paths.js";
import { giveUpWords, SILENCE_LIMITS, type SilenceLimits, spinWords, watchSilence } from "../system/silence.js";
import type { SimAnswer, SimJobs, SimRequest, SimResponse } from "./sim-worker.js";

type ArgumentsOf<Job extends keyof SimJobs> =
  Parameters<SimJobs[Job]> extends [unknown, unknown, ...infer Rest] ? Rest : never;

/** All of a trial's objects die young, whatever V8 guesses from one trial, and every core has a worker of its own. */
const GC_FLAGS = [
  "--min-semi-space-size=16",
  "--max-semi-space-size=16",
  "--no-allocation-site-pretenuring",
  "--single-threaded-gc",
];

/** A trial runs much code a few times. With V8's usual inlining, a search of a few thousand trials takes a tenth longer. */
const COMPILER_FLAGS = ["--max-inlined-bytecode-size-cumulative=300"];

/** The simulator's process ended in the middle of a job. */
export class WorkerLost extends Error {}

/** A process, and not a thread: it patches its globals, its output must not reach ours, and a spin must be killable. */
class SimWorker {
  alive = true;
  private readonly child: ChildProcess;
  private readonly known = new Set<number>();
  private stderr = "";
  private heartbeats = 0;
  private job: { resolve(answer: SimAnswer): void; reject(error: Error): void } | undefined;

  constructor() {
    this.child = fork(packagePath("dist/lab/runner/sim-worker.js"), [String(process.pid)], {
      stdio: ["ignore", "ignore", "pipe", "ipc"],
      execArgv: [...GC_FLAGS, ...COMPILER_FLAGS],
    });
    this.child.stderr?.on("data", (chunk) => {
      this.stderr = (this.stderr + chunk).slice(-500);
    });
    this.child.on("message", (response: SimResponse) => {
      this.heartbeats++;
      if (response !== "alive") this.job?.resolve(response);
    });
    this.child.on("error", (error) => this.lose(new WorkerLost(`The simulator's process failed: ${error.message}`)));
    this.child.on("close", (code, signal) => {
      const [lastWords] = this.stderr.trim().split("\n");
      const why = `${signal ?? `exit code ${code}`}${lastWords ? `, after "${lastWords}"` : ""}`;
      this.lose(new WorkerLost(`The simulator's process died: ${why}`));
    });
  }

  async ask(request: SimRequest, limits: SilenceLimits): Promise<SimAnswer> {
    const stopWatching = watchSilence(
      {
        pid: this.child.pid,
        heartbeats: () => this.heartbeats,
        onSpin: (ms) => this.lose(new UsageError(`${spinWords(ms)} Simulated time stands still in one.`)),
        onGiveUp: (ms) => this.lose(new WorkerLost(giveUpWords("The simulator's process", ms))),
      },
      limits,
    );
    try {
      return await new Promise((resolve, reject) => {
        this.job = { resolve, reject };
        const program = this.known.has(request.programId) ? undefined : request.program;
        // Sending fails only when the process has died, and "close" then gives the cause.
        this.child.send({ ...request, program }, () => {});
        this.known.add(request.programId);
      });
    } finally {
      stopWatching();
    }
  }

  lose(reason: Error): void {
    this.alive = false;
    this.child.kill("SIGKILL");
    this.job?.reject(reason);
  }
}

/** Simulator processes, started as they are needed. */
export class SimPool {
  private readonly workers: SimWorker[] = [new SimWorker()];
  private readonly idle = [...this.workers];
  private readonly programIds = new Map<LockProgram, number>();
  private readonly limit: LimitFunction;
  private readonly forgetExit = onExit(() => this.close());
  private closed = false;

  constructor(
    readonly size: number,
    private readonly silenceLimits = SILENCE_LIMITS,
  ) {
    this.limit = pLimit(size);
  }

  get started(): number {
    return this.workers.length;
  }

  /** Starts the next worker ahead of need. The one that is ready stays first in line. */
  warmUp(): void {
    if (!this.closed && this.started < this.size) this.idle.unshift(this.startWorker());
  }

  ask<Job extends keyof SimJobs>(
    job: Job,
    program: LockProgram,
    ...args: ArgumentsOf<Job>
  ): Promise<Awaited<ReturnType<SimJobs[Job]>>> {
    const programId = this.programIds.get(program) ?? this.programIds.size;
    this.programIds.set(program, programId);
    const answer = this.limit(async () => {
      if (this.closed) throw new WorkerLost("The lab was closed.");
      const worker = this.takeWorker();
      const { result, reached } = await worker.ask({ job, programId, program, args }, this.silenceLimits);
      this.idle.push(worker);
      noteReached(program.bundle, reached);
      return result;
    });
    return answer as Promise<Awaited<ReturnType<SimJobs[Job]>>>;
  }

  close(): void {
    this.closed = true;
    this.forgetExit();
    for (const worker of this.workers) worker.lose(new WorkerLost("The lab was closed."));
  }

  private takeWorker(): SimWorker {
    const rested = this.idle.pop();
    return rested?.alive ? rested : this.startWorker();
  }

  private startWorker(): SimWorker {
    const worker = new SimWorker();
    this.workers.push(worker);
    return worker;
  }
}
