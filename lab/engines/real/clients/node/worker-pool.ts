import type { Bundle } from "../../../../sandbox/bundle.js";
import { withFakeClock } from "../../../../system/fake-clock.js";
import type { Processes } from "../../../../system/processes.js";
import { startLimiter } from "../../../../system/waiting.js";
import { ProgramPool } from "../exec/program-pool.js";
import { Worker } from "./worker.js";

/** Client processes, kept from one trial to the next because each takes a core for some 100 ms to start. */
export class WorkerPool {
  /** Those of clients in other languages, which wait for the same cores. */
  readonly programs: ProgramPool;
  private idle: Worker[] = [];
  private readonly starting = startLimiter();

  constructor(
    private readonly processes: Processes,
    private readonly libfaketime: string | undefined,
  ) {
    this.programs = new ProgramPool(processes, this.starting);
  }

  /** A worker with the bundle compiled, ready to connect. */
  async take(bundle: Bundle, jumpsClock: boolean): Promise<Worker> {
    if (jumpsClock) return this.starting(() => loaded(this.startWithClock(), bundle));
    const idle = this.takeIdle(bundle);
    if (idle) return loaded(idle, bundle);
    return this.starting(() => loaded(this.takeIdle(bundle) ?? new Worker(this.processes), bundle));
  }

  /** Takes back a worker that holds nothing of a trial. */
  async giveBack(worker: Worker): Promise<void> {
    if (worker.clock) await worker.kill();
    else this.idle.push(worker);
  }

  private takeIdle(bundle: Bundle): Worker | undefined {
    const worker =
      this.idle.find((idle) => idle.alive && idle.bundle === bundle) ?? this.idle.find((idle) => idle.alive);
    this.idle = this.idle.filter((idle) => idle.alive && idle !== worker);
    return worker;
  }

  private startWithClock(): Worker {
    return withFakeClock(this.processes, this.libfaketime, (clock) => new Worker(this.processes, clock));
  }
}

async function loaded(worker: Worker, bundle: Bundle): Promise<Worker> {
  try {
    await worker.load(bundle);
    return worker;
  } catch (error) {
    await worker.kill();
    throw error;
  }
}
