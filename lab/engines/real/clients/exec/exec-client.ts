import pTimeout from "p-timeout";
import type { LockContext } from "../../../../model/lock.js";
import { duration } from "../../../../model/words.js";
import { STALL_MS } from "../../../../system/lab-clock.js";
import { watchSilence } from "../../../../system/silence.js";
import type { CallOrder } from "../../../../workload/steps.js";
import type { ProcessPool } from "../client-process.js";
import { Pauses, type TimeRange } from "../pauses.js";
import {
  applyTo,
  type ClientContext,
  type ClientEffect,
  type ClientRole,
  noteStall,
  type TrialClient,
} from "../trial-client.js";
import { Pings } from "./pings.js";
import { BadLine, type Line, quoted, readLine } from "./protocol.js";
import { RemoteCalls } from "./remote-calls.js";
import { complaint, ProgramEnded, type RunningProgram, type ShellCommand } from "./running-program.js";

const CLOSE_LIMIT_MS = 5000;
const PING_ADVICE = "answer each ping at once, and wait for locks on other threads";
/** How a process ends that somebody else ends, such as a kernel short of memory. A shell adds 128 to the signal. */
const ENDED_FROM_OUTSIDE = ["SIGKILL", "SIGTERM", "exit code 137", "exit code 143"];

/** One client of one trial, in a program that speaks the protocol of docs/exec.md. */
export class ExecClient implements TrialClient {
  private readonly pauses = new Pauses();
  private readonly pings: Pings;
  private readonly calls: RemoteCalls;
  private stage: "unused" | "connecting" | "refused" | "connected" | "closing" | "closed" = "unused";
  private listening = Promise.resolve();
  private readonly stopWatching: () => void;
  private onConnected: (error: string | undefined) => void = () => {};

  constructor(
    private readonly trial: ClientContext,
    private readonly role: ClientRole,
    private readonly program: RunningProgram,
    private readonly pool: ProcessPool<ShellCommand, RunningProgram>,
  ) {
    this.pings = new Pings(program, trial.clock, this.pauses, this.stalled);
    this.calls = new RemoteCalls(trial, program, this.pings);
    this.stopWatching = this.watch();
  }

  async connect({ servers, ttlMs, waitMs }: LockContext, env: Record<string, string>): Promise<string | undefined> {
    const { program, role, trial } = this;
    const time = trial.clock.now();
    const answer = new Promise<string | undefined>((resolve) => {
      this.onConnected = resolve;
    });
    this.stage = "connecting";
    program.send({ type: "connect", servers, env, ttlMs, waitMs });
    this.listening = this.listen().catch((error) => this.broke(error).catch(trial.fail));
    // Later on, a fault may be what holds it up.
    const error = await (role.joins === "early" ? program.inTime('"connected"', answer) : answer);
    if (error !== undefined) return complaint(`could not connect: ${quoted(error, program.mask)}`);
    // A runtime that is still loading its code can make a latecomer miss its moment.
    const ms = trial.clock.now() - time;
    if (role.joins === "late" && ms > STALL_MS) this.stalled({ time, ms });
    this.pings.pulse();
    return undefined;
  }

  call(order: CallOrder): void {
    this.trial.gate.whenOpen(() => this.calls.run(order).catch(this.trial.fail));
  }

  apply(effect: ClientEffect): void {
    if (effect.type === "kill") this.pings.abandon();
    applyTo(this.program, effect, this.pauses, this.trial);
  }

  async dispose(): Promise<void> {
    const { program } = this;
    this.stopWatching();
    if (this.stage === "connected" && this.calls.isIdle && !this.pauses.isPaused) {
      this.stage = "closing";
      program.send({ type: "close" });
      await pTimeout(this.listening, { milliseconds: CLOSE_LIMIT_MS, message: false });
    }
    const holdsNothing = this.stage === "unused" || this.stage === "closed";
    await (program.alive && holdsNothing ? this.pool.giveBack(program) : program.kill());
  }

  private readonly stalled = (span: TimeRange): void =>
    noteStall(this.trial, this.role.name, this.pauses.outside(span));

  private watch(): () => void {
    const { program, trial } = this;
    return watchSilence(
      {
        pid: program.child.subprocess.pid,
        isShell: true,
        heartbeats: () => this.pings.answers,
        isExcused: () => this.stage !== "connected" || !program.alive || this.pauses.isPaused,
        onSpin: (ms) =>
          trial.fail(program.fault(`used ${duration(ms)} of CPU time without a "pong". It must ${PING_ADVICE}`)),
        onGiveUp: (ms) => trial.fail(program.silence('a "pong"', ms, PING_ADVICE)),
      },
      trial.silenceLimits,
    );
  }

  private async listen(): Promise<void> {
    while (this.stage !== "closed") {
      await this.program.next(async (text) => {
        // A line that was on its way as a pause began waits for its end, as the program does.
        await this.pauses.over();
        if (!this.program.child.killed) this.receive(readLine(text, this.program.mask));
      });
    }
  }

  private receive(line: Line): void {
    if (line.type === "connected") {
      if (this.stage !== "connecting") throw new BadLine("though it was not told to connect");
      this.stage = typeof line.error === "string" ? "refused" : "connected";
      this.onConnected(line.error ?? undefined);
    } else if (line.type === "closed") {
      if (this.stage !== "closing") throw new BadLine("though it was not told to close");
      this.stage = "closed";
    } else if (line.type === "pong") {
      this.calls.checkSigns(line.invalid ?? []);
      this.pings.answered(line);
    } else {
      this.calls.told(line);
    }
  }

  /** An end is the lock's crash only where a fault can explain it. Any other is the program's own defect. */
  private async broke(error: unknown): Promise<void> {
    const { child } = this.program;
    if (child.killed || this.stage === "closing") return;
    if (!(error instanceof ProgramEnded)) throw error;
    if (this.stage === "refused") return;
    if (this.stage === "connecting") throw error;
    const how = await child.ended;
    if (ENDED_FROM_OUTSIDE.includes(how)) throw new Error(`The program was ended from outside (${how}).`);
    if (!this.role.hasFaultFired()) throw error;
    this.pings.abandon();
    this.trial.director.crashed(this.role.name, "process-exit", how);
  }
}
