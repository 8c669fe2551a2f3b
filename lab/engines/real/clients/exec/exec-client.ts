import { setTimeout as sleep } from "node:timers/promises";
import pTimeout from "p-timeout";
import type { LockContext } from "../../../../model/lock.js";
import { STALL_MS } from "../../../../system/lab-clock.js";
import type { CallOrder } from "../../../../workload/steps.js";
import type { ProxiedLink } from "../../links/link.js";
import { Pauses, type TimeRange } from "../pauses.js";
import {
  applyTo,
  type ClientContext,
  type ClientEffect,
  type ClientRole,
  noteStall,
  type TrialClient,
} from "../trial-client.js";
import type { Guest, Host } from "./host.js";
import type { Pong } from "./pings.js";
import { BadLine, type ClientOrder, type Line, quoted } from "./protocol.js";
import { type Heard, RemoteCalls } from "./remote-calls.js";
import { complaint, ProgramEnded } from "./running-program.js";

const CLOSE_LIMIT_MS = 5000;
/** A release may be sent after its call has returned. */
const AFTER_CALL_MS = 1000;
/** The thread that answers pings may only have passed a cancel on to the one that runs the call. */
const CANCEL_MS = 15;
/** How a process ends that somebody else ends, such as a kernel short of memory. A shell adds 128 to the signal. */
const ENDED_FROM_OUTSIDE = ["SIGKILL", "SIGTERM", "exit code 137", "exit code 143"];

/** One client of one trial, in a program that speaks the protocol of docs/exec.md. */
export class ExecClient implements TrialClient, Guest {
  readonly pauses = new Pauses();
  private readonly number: number;
  private readonly calls: RemoteCalls;
  private stage: "unused" | "connecting" | "refused" | "connected" | "closing" | "closed" = "unused";
  private connectedAt = 0;
  private ports: number[] = [];
  private onConnected: (error: string | undefined) => void = () => {};
  private onClosed: () => void = () => {};

  constructor(
    readonly trial: ClientContext,
    private readonly role: ClientRole,
    private readonly host: Host,
  ) {
    this.number = host.join(this);
    this.calls = new RemoteCalls(trial, {
      send: (order) => this.send(order),
      numberCall: () => host.numberCall(this.number),
      heard: () => this.heard(),
    });
  }

  get isConnected(): boolean {
    return this.stage === "connected";
  }

  get isActive(): boolean {
    return !this.calls.isIdle || this.trial.clock.now() < this.calls.lastEndedAt + AFTER_CALL_MS;
  }

  async connect(context: LockContext, env: Record<string, string>, links: ProxiedLink[]): Promise<string | undefined> {
    const { host, role, trial } = this;
    const { servers, ttlMs, waitMs, deployment, masterName } = context;
    const topology = deployment !== "standalone" && { deployment, masterName };
    const time = trial.clock.now();
    const answer = new Promise<string | undefined>((resolve) => {
      this.onConnected = resolve;
    });
    this.stage = "connecting";
    this.ports = links.map(({ address }) => address.port);
    this.send({ type: "connect", servers, env, ttlMs, waitMs, ...topology });
    // Later on, a fault may be what holds it up.
    const error = await (role.joins === "early" ? host.program.inTime('"connected"', answer) : answer);
    if (error !== undefined) return complaint(`could not connect: ${quoted(error, host.program.mask)}`);
    // A runtime that is still loading its code can make a latecomer miss its moment.
    const ms = trial.clock.now() - time;
    if (role.joins === "late" && ms > STALL_MS) this.stalled({ time, ms });
    return undefined;
  }

  call(order: CallOrder): void {
    this.trial.gate.whenOpen(() => this.calls.run(order).catch(this.trial.fail));
  }

  apply(effect: ClientEffect): void {
    if (effect.type === "kill") this.host.pings.abandon();
    applyTo(this.host.program, effect, this.pauses, this.trial);
  }

  async cancel(call: number): Promise<void> {
    this.calls.cancellations.cancel(call);
    if (this.pauses.isPaused) return;
    await Promise.race([this.heard(), this.host.program.child.ended]);
    await sleep(CANCEL_MS);
  }

  async dispose(): Promise<void> {
    const { host, calls } = this;
    // Or the wait for it would keep the lab alive.
    this.onConnected("the trial is over");
    const canClose = this.isConnected && host.program.alive && !this.pauses.isPaused;
    if (!canClose || !(calls.isIdle || host.servesMany)) return host.leave(this.number, this.stage === "unused");
    const closing = this.close();
    // Open calls may take seconds to end, and need no server for that.
    if (calls.isIdle) await closing;
  }

  linksClosed(): void {
    this.host.keepFromDialling(this.ports, this.stage === "closed");
  }

  told(line: Exclude<Line, { type: "pong" }>): void {
    if (line.type === "connected") {
      if (this.stage !== "connecting") throw new BadLine("though it was not told to connect");
      this.stage = typeof line.error === "string" ? "refused" : "connected";
      this.connectedAt = this.trial.clock.now();
      this.onConnected(line.error ?? undefined);
    } else if (line.type === "closed") {
      if (this.stage !== "closing") throw new BadLine("though it was not told to close");
      this.stage = "closed";
      this.onClosed();
    } else if (this.stage !== "closing" && this.stage !== "closed") {
      this.calls.told(line);
    }
  }

  checkSigns(call: number): void {
    if (this.isConnected) this.calls.checkSigns(call);
  }

  late(since: bigint): void {
    const { clock } = this.trial;
    // The stall had begun by the time of the ping, so what the program said on waking is no claim.
    const time = Math.max(this.connectedAt, clock.timeOf(since) - 1);
    if (this.isConnected) this.stalled({ time, ms: clock.now() - time });
  }

  gotNeighbour(): void {
    this.trial.watcher.sharedProcess?.();
  }

  broke(error: unknown): void {
    this.onClosed();
    this.blame(error).catch(this.trial.fail);
  }

  private send(order: ClientOrder): void {
    this.host.program.send({ ...order, ...this.host.addressOf(this.number) });
  }

  /** Never resolves while the program is paused or once it is dead. An answer from before a pause is not taken. */
  private async heard(): Promise<Heard> {
    await this.pauses.over();
    const { sentAt, invalid } = await new Promise<Pong>((answered) => {
      if (this.isConnected) this.host.pings.send({ answered, late: (since) => this.late(since) });
    });
    const time = this.trial.clock.timeOf(sentAt);
    return this.pauses.anySince(time) || !this.isConnected ? this.heard() : { time, invalid };
  }

  private async close(): Promise<void> {
    const closed = new Promise<void>((resolve) => {
      this.onClosed = resolve;
    });
    this.stage = "closing";
    this.send({ type: "close" });
    await pTimeout(closed, { milliseconds: CLOSE_LIMIT_MS, message: false });
    await this.host.leave(this.number, this.stage !== "closing");
  }

  private stalled(span: TimeRange): void {
    noteStall(this.trial, this.role.name, this.pauses.outside(span));
  }

  /** An end is the lock's crash only where a fault can explain it. Any other is the program's own defect. */
  private async blame(error: unknown): Promise<void> {
    const { child } = this.host.program;
    if (child.killed || this.stage === "closing" || this.stage === "closed") return;
    if (!(error instanceof ProgramEnded)) throw error;
    if (this.stage === "refused") return;
    // With neighbours, nobody can tell whose fault ended it.
    if (this.stage !== "connected" || this.host.guests.size > 1) throw error;
    const how = await child.ended;
    if (ENDED_FROM_OUTSIDE.includes(how)) throw new Error(`The program was ended from outside (${how}).`);
    if (!this.role.hasFaultFired()) throw error;
    this.host.pings.abandon();
    this.trial.director.crashed(this.role.name, "process-exit", how);
  }
}
