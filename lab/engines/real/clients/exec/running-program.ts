import type { Readable } from "node:stream";
import { isDeepStrictEqual } from "node:util";
import pTimeout from "p-timeout";
import { plain } from "../../../../model/plain.js";
import { withoutPasswords } from "../../../../model/secrets.js";
import { namesServer, SERVICES } from "../../../../model/service.js";
import { duration } from "../../../../model/words.js";
import type { ExecProgram } from "../../../../sandbox/connect-lock.js";
import { type FakeClock, withFakeClock } from "../../../../system/fake-clock.js";
import { HIDDEN, type Mask, maskOf } from "../../../../system/mask.js";
import type { Processes } from "../../../../system/processes.js";
import { findLibfaketime } from "../../../../system/programs.js";
import { LOOPBACK } from "../../../../system/sockets.js";
import { ClientProcess, type ProcessKind } from "../client-process.js";
import { BadLine, type Greeting, type Order, ProgramError, quoted, readGreeting } from "./protocol.js";

/** Enough for a JVM to start, or to connect, on a busy machine. */
export const PATIENCE_MS = 20_000;
const MAX_LINE = 65_536;
const STDERR_SHOWN = 400;
/** With that fix, each timed wait of a JVM ends at once, and its threads spin. */
const JVM_UNDER_LIBFAKETIME = { FAKETIME_FORCE_MONOTONIC_FIX: "0" };

export type ShellCommand = Pick<ExecProgram, "command" | "env" | "startCpuMs">;

export const isSameCommand = (first: ShellCommand, second: ShellCommand): boolean =>
  first.command === second.command && isDeepStrictEqual(first.env, second.env);

/** Its process is gone, and all that it printed has been read. */
export class ProgramEnded extends ProgramError {}

/** It did not answer, which may be its own doing or a busy machine's. */
export class ProgramSilent extends ProgramError {}

/** Runtimes read these only as they start, and they name no server. */
const READ_AT_START: Record<string, string> = { TZ: "UTC", no_proxy: LOOPBACK, no_grpc_proxy: LOOPBACK };

/** A process starts before its servers do. What would name a server is unset, so that it cannot name the user's own. */
function startingEnvironment({ env }: ShellCommand): Record<string, string | undefined> {
  const all: Record<string, string> = Object.assign(
    {},
    ...Object.values(SERVICES).map(({ variables }) => variables),
    env,
  );
  const isSet = (name: string, value: string): boolean => name in env && !namesServer(value);
  const own = Object.entries(all).map(([name, value]) => [name, isSet(name, value) ? value : READ_AT_START[name]]);
  return Object.fromEntries(own);
}

export const complaint = (what: string, lastWords = ""): string =>
  `The program ${what}.${lastWords} docs/exec.md has the protocol.`;

/** Programs run on this machine wherever the servers do, and so need its libfaketime. */
export function startProgram(processes: Processes, command: ShellCommand, jumpsClock: boolean): RunningProgram {
  if (!jumpsClock) return new RunningProgram(processes, command);
  return withFakeClock(processes, findLibfaketime().path, (clock) => new RunningProgram(processes, command, clock));
}

export const runningPrograms = (processes: Processes): ProcessKind<ShellCommand, RunningProgram> => ({
  start: (command, jumpsClock) => startProgram(processes, command, jumpsClock),
  choose: (idle, command) => idle.find((program) => isSameCommand(program.command, command)),
  prepare: (program) => program.greeting(),
  startCpuMs: ({ startCpuMs }) => startCpuMs,
});

/** A process that a user's shell command started. */
export class RunningProgram extends ClientProcess {
  /** What it prints may repeat its command, as a usage message or a traceback does. */
  readonly mask: Mask;
  private declared: Promise<Greeting> | undefined;
  private readonly lines: AsyncGenerator<string, void>;
  private unfinished = "";

  constructor(
    processes: Processes,
    readonly command: ShellCommand,
    clock?: FakeClock,
  ) {
    const env = { ...startingEnvironment(command), ...(clock && { ...clock.env, ...JVM_UNDER_LIBFAKETIME }) };
    super(processes.start("/bin/sh", ["-c", command.command], { env, stdin: "pipe", stderr: "pipe" }), clock);
    this.mask = maskOf(command.command, command.env);
    const { subprocess } = this.child;
    this.lines = this.linesOf(subprocess.stdout as Readable);
    subprocess.once("exit", () => {
      this.alive = false;
    });
  }

  greeting(): Promise<Greeting> {
    const read = (text: string): Greeting => readGreeting(text, this.mask);
    this.declared ??= this.inTime("its declaration", this.next(read));
    return this.declared;
  }

  send(order: Order): void {
    // A failure here means that the process has ended, which `next` tells.
    this.child.subprocess.stdin?.write(`${JSON.stringify(order)}\n`, () => {});
  }

  /** Gives its next line to `read`, which may throw a `BadLine`. Rejects with a `ProgramError`. */
  async next<Value>(read: (text: string) => Value | Promise<Value>): Promise<Value> {
    // The stream fails only if the lab hung up.
    const { value: text } = await this.lines.next().catch(() => ({ value: undefined }));
    if (text === undefined) throw new ProgramEnded(complaint(`ended (${await this.child.ended})`, this.lastWords));
    try {
      if (text.length > MAX_LINE) throw new BadLine(`and no line may be longer than ${MAX_LINE} characters`);
      return await read(text);
    } catch (error) {
      throw error instanceof BadLine ? this.fault(`printed ${quoted(text, this.mask)}, ${error.message}`) : error;
    }
  }

  inTime<Value>(what: string, answer: Promise<Value>): Promise<Value> {
    const fallback = (): never => {
      throw this.silence(what, PATIENCE_MS);
    };
    return pTimeout(answer, { milliseconds: PATIENCE_MS, fallback });
  }

  silence(what: string, ms: number, duty = "flush each line as it is written"): ProgramError {
    const waited = `kept the lab waiting ${duration(ms)} for ${what}`;
    if (this.unfinished)
      return this.fault(`${waited}. It printed ${quoted(this.unfinished, this.mask)} with no line break`);
    const doubt = "The lab cannot tell whether it holds that back, or the machine is too busy to run it";
    return new ProgramSilent(complaint(`${waited}. ${doubt}. It must ${duty}`));
  }

  fault(what: string): ProgramError {
    return new ProgramError(complaint(what, this.lastWords));
  }

  /** Only for an error that ends the command. It may hold what no mask knows of, so no history or report has it. */
  get lastWords(): string {
    const stderr = withoutPasswords(this.mask(this.child.output.trim()));
    const tail = `${stderr.length > STDERR_SHOWN ? "…" : ""}${plain(stderr.slice(-STDERR_SHOWN))}`;
    const legend = tail.includes(HIDDEN) ? `, where ${HIDDEN} is a word of the command or of --env` : "";
    return tail && ` Its standard error ends with \`${tail}\`${legend}.`;
  }

  private async *linesOf(stdout: Readable): AsyncGenerator<string, void> {
    for await (const text of stdout.setEncoding("utf8")) {
      const lines = `${this.unfinished}${text}`.split("\n");
      this.unfinished = lines.pop() ?? "";
      yield* lines.filter((line) => line.trim() !== "");
      if (this.unfinished.length > MAX_LINE) yield this.unfinished;
    }
    if (this.unfinished.trim() !== "") yield this.unfinished;
  }
}
