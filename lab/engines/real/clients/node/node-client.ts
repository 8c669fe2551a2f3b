import pTimeout from "p-timeout";
import type { CrashKind, Problem } from "../../../../model/history.js";
import type { LockContext } from "../../../../model/lock.js";
import type { Bundle } from "../../../../sandbox/bundle.js";
import { giveUpWords, spinWords, watchSilence } from "../../../../system/silence.js";
import type { CallOrder } from "../../../../workload/steps.js";
import type { ProxiedLink } from "../../links/link.js";
import type { ProcessPool } from "../client-process.js";
import { Pauses } from "../pauses.js";
import type { ClientContext } from "../trial-client.js";
import { applyTo, type ClientEffect, noteStall, type TrialClient } from "../trial-client.js";
import type { WorkerReport } from "./messages.js";
import type { Worker } from "./worker.js";

/** A lock that talks without a break has no end of handshakes to wait for. */
const SETTLE_LIMIT_MS = 1000;
const RETIRE_LIMIT_MS = 1000;

/** One client of one trial, in a worker that it has to itself. */
export class NodeClient implements TrialClient {
  private readonly pauses = new Pauses();
  private used = false;
  private readonly stopWatching: () => void;

  constructor(
    private readonly trial: ClientContext,
    private readonly name: string,
    private readonly worker: Worker,
    private readonly pool: ProcessPool<Bundle, Worker>,
  ) {
    worker.onReport = (report) => this.guarded(() => this.relay(report));
    worker.onEnd = (how) => this.guarded(() => this.ended(how));
    this.stopWatching = this.watch();
  }

  async connect(context: LockContext, env: Record<string, string>, links: ProxiedLink[]): Promise<string | undefined> {
    this.used = true;
    try {
      const origin = String(this.trial.clock.origin);
      const addresses = links.map((link) => link.address);
      const isTraced = this.trial.notes !== undefined;
      const failure = await this.worker.ask("connect", { context, env, links: addresses, isTraced, origin });
      if (failure === undefined) await this.settle(links);
      return failure;
    } catch {
      return "The lock ended its process while it connected.";
    }
  }

  call(order: CallOrder): void {
    this.trial.gate.whenOpen(() => this.worker.send({ type: "call", order }));
  }

  apply(effect: ClientEffect): void {
    applyTo(this.worker, effect, this.pauses, this.trial);
  }

  async cancel(call: number): Promise<void> {
    // A process that ends over it is told of as a crash.
    const heard = this.worker.ask("cancel", call).catch(() => {});
    if (!this.pauses.isPaused) await heard;
  }

  async dispose(): Promise<void> {
    const { worker } = this;
    this.stopWatching();
    worker.onReport = () => {};
    worker.onEnd = () => {};
    if (worker.alive && (!this.used || (await this.retire()))) await this.pool.giveBack(worker);
    else await worker.kill();
  }

  private async retire(): Promise<boolean> {
    if (this.pauses.isPaused) return false;
    return pTimeout(this.worker.ask("retire", null), { milliseconds: RETIRE_LIMIT_MS }).catch(() => false);
  }

  private async settle(links: ProxiedLink[]): Promise<void> {
    const { clock } = this.trial;
    const giveUpAt = clock.now() + SETTLE_LIMIT_MS;
    while (clock.now() < giveUpAt) {
      const traffic = await this.worker.ask("traffic", null);
      if (traffic.every((onLink, index) => links[index]?.hasSettled(onLink))) return;
      await new Promise<void>((resolve) => clock.after(1, resolve));
    }
  }

  private relay(report: WorkerReport): void {
    const { director, gate } = this.trial;
    switch (report.type) {
      case "step": {
        const directive = director.step(report.report);
        gate.whenOpen(() => this.worker.send({ type: "directive", step: report.step, directive }));
        break;
      }
      case "note":
        director.note(report.note);
        break;
      case "trace":
        this.trial.notes?.push({ ...report.note, client: this.name });
        break;
      case "late":
        noteStall(this.trial, this.name, this.pauses.outside(report));
        break;
      case "crash":
        this.crashed(report.how, report.message);
        break;
      case "refused":
        director.fail({ kind: "lock-file", message: report.message });
    }
  }

  private ended(how: string): void {
    const { killed, subprocess } = this.worker.child;
    if (killed) return;
    if (subprocess.exitCode === null) this.trial.fail(new Error(`The process of client ${this.name} ended (${how}).`));
    else this.crashed("process-exit", `process.exit(${subprocess.exitCode})`);
  }

  private crashed(how: CrashKind, message: string): void {
    void this.worker.kill();
    this.trial.director.crashed(this.name, how, message);
  }

  private watch(): () => void {
    const { worker, trial } = this;
    const end = (problem: Problem): void => {
      void worker.kill();
      trial.director.fail(problem);
    };
    return watchSilence(
      {
        pid: worker.child.subprocess.pid,
        heartbeats: () => worker.heartbeats,
        isExcused: () => !worker.alive || this.pauses.isPaused,
        onSpin: (ms) => end({ kind: "lock-file", message: spinWords(ms) }),
        onGiveUp: (ms) => end({ kind: "harness", message: giveUpWords(`The process of client ${this.name}`, ms) }),
      },
      trial.silenceLimits,
    );
  }

  private guarded(run: () => void): void {
    try {
      run();
    } catch (error) {
      this.trial.fail(error);
    }
  }
}
