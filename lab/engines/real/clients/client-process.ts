import type { LimitFunction } from "p-limit";
import pTimeout from "p-timeout";
import type { FakeClock } from "../../../system/fake-clock.js";
import type { Child } from "../../../system/processes.js";

/** The lab's end of a process in which a client runs. */
export class ClientProcess {
  alive = true;

  constructor(
    readonly child: Child,
    readonly clock: FakeClock | undefined,
  ) {}

  kill(): Promise<void> {
    this.alive = false;
    return this.child.kill();
  }
}

/** How one kind of process comes to run a user's `Code`. */
export interface ProcessKind<Code, Process> {
  start(code: Code, jumpsClock: boolean): Process;
  choose(idle: Process[], code: Code): Process | undefined;
  /** Resolves when it is ready to connect. */
  prepare(process: Process, code: Code): Promise<unknown>;
  /** The CPU time that a start takes, where the rest of it may be waiting. */
  startCpuMs?(code: Code): number | undefined;
}

/** Keeps processes from one trial to the next, since Node takes a core for some 100 ms to start, and a JVM far longer. */
export class ProcessPool<Code, Process extends ClientProcess> {
  private idle: Process[] = [];

  constructor(
    private readonly kind: ProcessKind<Code, Process>,
    private readonly starting: LimitFunction,
  ) {}

  async take(code: Code, jumpsClock: boolean): Promise<Process> {
    const prepared = async (process: Process): Promise<Process> => {
      await this.kind.prepare(process, code).catch(async (error) => {
        await process.kill();
        throw error;
      });
      return process;
    };
    const takeIdle = (): Process | undefined => (jumpsClock ? undefined : this.takeIdle(code));
    const idle = takeIdle();
    if (idle) return prepared(idle);
    const milliseconds = this.kind.startCpuMs?.(code) ?? Infinity;
    const { ready } = await this.starting(async () => {
      const ready = prepared(takeIdle() ?? this.kind.start(code, jumpsClock));
      // The next need not wait while this one only waits.
      await pTimeout(ready, { milliseconds, message: false });
      return { ready };
    });
    return ready;
  }

  /** Takes back a process that holds nothing of a trial. */
  async giveBack(process: Process): Promise<void> {
    if (process.clock) await process.kill();
    else this.idle.push(process);
  }

  private takeIdle(code: Code): Process | undefined {
    const living = this.idle.filter(({ alive }) => alive);
    const chosen = this.kind.choose(living, code);
    this.idle = living.filter((idle) => idle !== chosen);
    return chosen;
  }
}
