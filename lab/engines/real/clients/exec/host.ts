import { duration } from "../../../../model/words.js";
import { type SilenceLimits, watchSilence } from "../../../../system/silence.js";
import type { Pauses } from "../pauses.js";
import { HeldPorts } from "./held-ports.js";
import { Pings } from "./pings.js";
import { BadLine, type Line, type LineOf, readLine } from "./protocol.js";
import type { RunningProgram } from "./running-program.js";

const PULSE_MS = 50;
/** Pings are much of the lab's work, and a short stall of an idle client changes nothing. */
const IDLE_BEATS = 6;
const PING_ADVICE = "answer each ping at once, and wait for locks on other threads";
/** So that whatever each client leaves behind, in the program and in the lab, does not add up for ever. */
const CLIENTS_IN_A_LIFE = 500;

/** What a host needs of a client that lives in it. */
export interface Guest {
  readonly trial: { silenceLimits: SilenceLimits };
  readonly pauses: Pauses;
  readonly isConnected: boolean;
  /** Whether it has a call open, or had one just now. */
  readonly isActive: boolean;
  told(line: Exclude<Line, { type: "pong" }>): void;
  /** A pong lists this call of the guest's as invalid. */
  checkSigns(call: number): void;
  /** The process did not run from then until now. */
  late(since: bigint): void;
  gotNeighbour(): void;
  broke(error: unknown): void;
}

/** A program's process and the clients that live in it: one after another, or many at once if it serves many. */
export class Host {
  readonly pings: Pings;
  readonly guests = new Map<number, Guest>();
  /** Something of an earlier client may still be running in it. */
  private hasLeftovers = false;
  private joined = 0;
  /** Whose each call is, by its number. */
  private callers: (number | undefined)[] = [];
  private stopWatching = (): void => {};
  private readonly oldPorts = new HeldPorts(() => this.spoil());

  constructor(
    readonly program: RunningProgram,
    readonly servesMany: boolean,
    private readonly onEmpty: (host: Host) => Promise<void>,
  ) {
    this.pings = new Pings(program, (since) => {
      for (const guest of this.guests.values()) guest.late(since);
    });
    void program.child.ended.then(() => this.oldPorts.release());
    this.listen().catch((error) => this.breakAll(error));
  }

  get takesGuests(): boolean {
    return this.program.alive && !this.hasLeftovers && this.joined < CLIENTS_IN_A_LIFE;
  }

  /** Gives the guest's number. */
  join(guest: Guest): number {
    if (this.guests.size === 0) this.stopWatching = this.watch(guest.trial.silenceLimits);
    if (!this.servesMany) this.callers = [];
    this.guests.set(this.joined, guest);
    if (this.guests.size > 1) for (const neighbour of this.guests.values()) neighbour.gotNeighbour();
    return this.joined++;
  }

  async leave(client: number, isClean: boolean): Promise<void> {
    this.hasLeftovers ||= !isClean;
    if (!this.guests.delete(client) || this.guests.size > 0) return;
    this.stopWatching();
    await this.onEmpty(this);
  }

  /** What is left of a client must not reach another trial, on a port that the system has handed out again. */
  keepFromDialling(ports: readonly number[], hasClosed: boolean): void {
    const onTaken = (): void => {
      this.spoil();
      if (hasClosed) return;
      this.breakAll(new Error("The lab ended a program's process, in which an old client could reach another trial."));
      void this.program.kill();
    };
    for (const port of this.program.alive ? ports : []) this.oldPorts.hold(port).catch(onTaken);
  }

  /** The field that tells a program whose order it is. */
  addressOf(client: number): { client?: number } {
    return this.servesMany ? { client } : {};
  }

  numberCall(client: number): number {
    return this.callers.push(client) - 1;
  }

  private spoil(): void {
    this.hasLeftovers = true;
    if (this.guests.size === 0) void this.program.kill();
  }

  private watch(limits: SilenceLimits): () => void {
    const { program } = this;
    const owesAnswers = (): boolean =>
      program.alive && [...this.guests.values()].some(({ isConnected, pauses }) => isConnected && !pauses.isPaused);
    let beats = 0;
    const pulse = setInterval(() => {
      const isDue = ++beats % IDLE_BEATS === 0 || [...this.guests.values()].some(({ isActive }) => isActive);
      if (isDue && owesAnswers()) this.pings.pulse();
    }, PULSE_MS);
    const stopWatching = watchSilence(
      {
        pid: program.child.subprocess.pid,
        isShell: true,
        heartbeats: () => this.pings.answers,
        isExcused: () => !owesAnswers(),
        onSpin: (ms) =>
          this.breakAll(program.fault(`used ${duration(ms)} of CPU time without a "pong". It must ${PING_ADVICE}`)),
        onGiveUp: (ms) => this.breakAll(program.silence('a "pong"', ms, PING_ADVICE)),
      },
      limits,
    );
    return () => {
      clearInterval(pulse);
      stopWatching();
    };
  }

  private async listen(): Promise<never> {
    const { program } = this;
    for (;;) {
      await program.next(async (text) => {
        // A line that was on its way as a pause began waits for its end, as the program does.
        const [first] = this.guests.values();
        if (first?.pauses.isPaused) await first.pauses.over();
        if (!program.child.killed) this.receive(readLine(text, program.mask));
      });
    }
  }

  private receive(line: Line): void {
    if (line.type !== "pong") {
      this.guests.get("call" in line ? this.callerOf(line.call) : this.senderOf(line))?.told(line);
      return;
    }
    for (const call of line.invalid ?? []) this.guests.get(this.callerOf(call))?.checkSigns(call);
    this.pings.answered(line);
  }

  private callerOf(call: number): number {
    const client = this.callers[call];
    if (client === undefined) throw new BadLine("though the lab has ordered no such call");
    return client;
  }

  private senderOf({ client }: LineOf<"connected" | "closed">): number {
    if (!this.servesMany) return this.joined - 1;
    if (typeof client === "number" && client < this.joined) return client;
    throw new BadLine('without the "client" of its order, though it declares "manyClients"');
  }

  private breakAll(error: unknown): void {
    this.spoil();
    for (const guest of this.guests.values()) guest.broke(error);
  }
}
