import type { LimitFunction } from "p-limit";
import { withFakeClock } from "../../../../system/fake-clock.js";
import type { Processes } from "../../../../system/processes.js";
import { findLibfaketime } from "../../../../system/programs.js";
import { RunningProgram, type ShellCommand } from "./running-program.js";

/** The processes of users' commands. One that has said "closed" serves a later trial, since a JVM is slow to start. */
export class ProgramPool {
  private idle: RunningProgram[] = [];

  constructor(
    private readonly processes: Processes,
    private readonly starting: LimitFunction,
  ) {}

  /** A process that has declared itself, and is ready to connect. */
  async take(command: ShellCommand, jumpsClock: boolean): Promise<RunningProgram> {
    const takeIdle = (): RunningProgram | undefined => (jumpsClock ? undefined : this.takeIdle(command));
    const start = async (): Promise<RunningProgram> => {
      const program = startProgram(this.processes, command, jumpsClock);
      await program.declaration().catch(async (error) => {
        await program.kill();
        throw error;
      });
      return program;
    };
    return takeIdle() ?? this.starting(() => takeIdle() ?? start());
  }

  async giveBack(program: RunningProgram): Promise<void> {
    if (program.clock) await program.kill();
    else this.idle.push(program);
  }

  private takeIdle(command: ShellCommand): RunningProgram | undefined {
    const program = this.idle.find((idle) => idle.alive && idle.command === command);
    this.idle = this.idle.filter((idle) => idle.alive && idle !== program);
    return program;
  }
}

/** Programs run on this machine wherever the servers do, and so need its libfaketime. */
export function startProgram(processes: Processes, command: ShellCommand, jumpsClock: boolean): RunningProgram {
  if (!jumpsClock) return new RunningProgram(processes, command);
  return withFakeClock(processes, findLibfaketime().path, (clock) => new RunningProgram(processes, command, clock));
}
