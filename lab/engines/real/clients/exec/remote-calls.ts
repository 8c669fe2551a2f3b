import type { CallOptions, Lease, LockClient, Work } from "../../../../model/lock.js";
import { runCall } from "../../../../workload/calls.js";
import { Cancellations } from "../../../../workload/cancellations.js";
import type { CallOrder, ClientHost } from "../../../../workload/steps.js";
import type { ClientContext } from "../trial-client.js";
import { BadLine, type ClientOrder, type LineOf } from "./protocol.js";

/** What the program said at `time` or later, while it ran. */
export interface Heard {
  time: number;
  invalid: number[];
}

/** The way to one client in a program. */
interface Remote {
  send(order: ClientOrder): void;
  /** A number that no other call in its process has. */
  numberCall(): number;
  heard(): Promise<Heard>;
}

/** An outer call and those that its work makes. Its time stands still between two words from the program. */
interface Thread {
  id: number;
  last: Heard;
  /** The end of each of its calls, the outermost first. */
  ends: Promise<void>[];
}

interface RemoteCall {
  thread: Thread;
  stage: "acquiring" | "working" | "releasing" | "done";
  /** Only if the program gives signs of loss. */
  lost?: AbortController;
  answer(line: LineOf<"acquired" | "done">): void;
}

/**
 * Runs the workload in the lab on a program's behalf. Each slice and step waits for the answer to a ping, and bears
 * the time of that ping, so the work goes on only while the program does and no look is newer than what it saw.
 */
export class RemoteCalls {
  readonly cancellations = new Cancellations();
  lastEndedAt = -Infinity;
  private readonly calls = new Map<number, RemoteCall>();
  private readonly busyThreads = new Set<number>();

  constructor(
    private readonly trial: ClientContext,
    private readonly remote: Remote,
  ) {}

  get isIdle(): boolean {
    return this.busyThreads.size === 0;
  }

  async run(order: CallOrder): Promise<void> {
    // The lowest that is free, as a service's pool uses its threads again.
    let id = 0;
    while (this.busyThreads.has(id)) id++;
    const thread: Thread = { id, last: { time: this.trial.clock.now(), invalid: [] }, ends: [] };
    const lock: LockClient<[CallOptions]> = {
      withLock: (key, work, { signal }) => this.withLocks(thread, [key], work, signal),
      withLocks: (keys, work, { signal }) => this.withLocks(thread, keys, work, signal),
    };
    this.busyThreads.add(id);
    await runCall(lock, order, this.hostOn(thread));
    this.busyThreads.delete(id);
    this.lastEndedAt = this.trial.clock.now();
  }

  told(line: LineOf<"acquired" | "lost" | "done">): void {
    const call = this.callNumbered(line.call);
    if (line.type === "lost") {
      this.checkSigns(line.call);
      if (call.stage !== "working") return;
      call.thread.last = { ...call.thread.last, time: this.trial.clock.now() };
      call.lost?.abort();
    } else if (line.type === "acquired") {
      if (call.stage !== "acquiring") throw new BadLine("though that call had its answer");
      call.stage = "working";
      if (line.signs) call.lost = new AbortController();
      call.answer(line);
    } else {
      if (call.stage === "working") throw new BadLine('before it was told to release. To tell of a loss, print "lost"');
      if (call.stage === "done") throw new BadLine("though that call was done");
      call.stage = "done";
      call.answer(line);
    }
  }

  /** A sign that the lab did not expect would be ignored, and the lock blamed for its silence. */
  checkSigns(number: number): void {
    if (!this.callNumbered(number).lost)
      throw new BadLine('though it had not printed "acquired" with "signs": true for that call');
  }

  private callNumbered(number: number): RemoteCall {
    // Its host has seen that the call is this client's.
    return this.calls.get(number) as RemoteCall;
  }

  private async withLocks(
    thread: Thread,
    [key = "", ...alsoKeys]: string[],
    work: Work,
    signal: AbortSignal,
  ): Promise<void> {
    const call: RemoteCall = { thread, stage: "acquiring", answer: () => {} };
    const about = { call: this.remote.numberCall(), thread: thread.id, key, alsoKeys };
    this.calls.set(about.call, call);
    let end = (): void => {};
    const depth = thread.ends.push(
      new Promise((resolve) => {
        end = resolve;
      }),
    );
    const answer = async (): Promise<LineOf<"acquired" | "done">> => {
      const line = await new Promise<LineOf<"acquired" | "done">>((resolve) => {
        call.answer = resolve;
      });
      await this.hear(thread);
      return line;
    };
    const cancel = (): void => {
      if (call.stage === "acquiring" || call.stage === "releasing")
        this.remote.send({ type: "cancel", call: about.call });
    };
    signal.addEventListener("abort", cancel);
    this.remote.send({ type: "acquire", ...about });
    if (signal.aborted) cancel();
    let line = await answer();
    if (line.type === "acquired") {
      const isValid = (): boolean => !thread.last.invalid.includes(about.call);
      const lease: Lease = { token: line.token ?? undefined, sequencer: line.sequencer ?? undefined };
      const wasTooLate = signal.aborted;
      const working = work({ ...lease, ...(call.lost && { signal: call.lost.signal, isValid }) });
      const [{ status }] = await Promise.allSettled([working]);
      // Work that is told of a loss leaves at once, but a thread comes back from its inner call first.
      await Promise.all(thread.ends.slice(depth));
      call.stage = "releasing";
      this.remote.send({ type: "release", ...about, threw: status === "rejected" });
      if (signal.aborted && !wasTooLate) cancel();
      line = await answer();
      end();
      await working;
    }
    end();
    if (line.type === "done" && typeof line.error === "string") throw new Error(line.error);
  }

  private hostOn(thread: Thread): ClientHost {
    const { clock, director, gate, fail } = this.trial;
    return {
      now: () => thread.last.time,
      after: (ms, run) => void clock.after(ms, () => this.hear(thread).then(run).catch(fail)),
      cancellations: this.cancellations,
      note: (note) => director.note(note),
      step: async (report) => {
        const directive = director.step(report);
        await new Promise<void>((resolve) => gate.whenOpen(resolve));
        await this.hear(thread);
        return directive;
      },
    };
  }

  private async hear(thread: Thread): Promise<void> {
    thread.last = await this.remote.heard();
  }
}
