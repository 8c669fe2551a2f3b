import { setTimeout as sleep } from "node:timers/promises";
import pTimeout from "p-timeout";
import type { Declaration } from "../../../../model/lock.js";
import type { ExecProgram } from "../../../../sandbox/connect-lock.js";
import { nameMaskOf } from "../../../../system/mask.js";
import { Processes } from "../../../../system/processes.js";
import { canJumpClocks, findLibfaketime } from "../../../../system/programs.js";
import { cpuMsOf } from "../../../../system/silence.js";
import { BadLine, type Greeting, type LineOf, ProgramError, readLine } from "./protocol.js";
import { ProgramSilent, type RunningProgram, type ShellCommand, startProgram } from "./running-program.js";

/** The system counts CPU time in whole ticks. */
const CPU_TICK_MS = 10;
const STOPPING_MS = 20;
const PAUSE_MS = 200;
const JUMP_MS = 86_400_000;

function ping(program: RunningProgram): Promise<LineOf<"pong">> {
  program.send({ type: "ping" });
  const pong = program.next((text) => {
    const line = readLine(text, program.mask);
    if (line.type === "pong") return line;
    throw new BadLine('in answer to a "ping"');
  });
  return program.inTime('a "pong"', pong);
}

/** A pause that misses the program would let its lock seem to survive pauses. */
async function checkPausing(program: RunningProgram): Promise<void> {
  program.child.signal("SIGSTOP");
  await sleep(STOPPING_MS);
  const pong = ping(program);
  if (await pTimeout(pong, { milliseconds: PAUSE_MS, message: false }))
    throw program.fault("goes on when its process group is stopped. Start it without setsid, timeout or the like");
  program.child.signal("SIGCONT");
  await pong;
}

/** libfaketime misses programs that do not ask libc for the time, as Go's do not, so the lab tries it. */
async function whyClockIsFixed(processes: Processes, command: ShellCommand): Promise<string | undefined> {
  if (!canJumpClocks() || !findLibfaketime().path) return "that needs libfaketime, on Linux";
  const program = startProgram(processes, command, true);
  try {
    await program.greeting();
    program.clock?.jump(JUMP_MS);
    const shiftMs = ((await ping(program)).clock ?? 0) - Date.now();
    return Math.abs(shiftMs - JUMP_MS) < JUMP_MS / 10 ? undefined : 'its "clock", in ms, does not follow libfaketime';
  } catch (error) {
    if (error instanceof ProgramError) return "it does not run under libfaketime";
    throw error;
  }
}

/** A program may name its lock after an argument, or after its own file. */
function namedSafely(declaration: Declaration, { command, env }: ShellCommand): Declaration {
  const mask = nameMaskOf(command, env);
  const { name, title } = declaration;
  return { ...declaration, name: mask(name), ...(title && { title: mask(title) }) };
}

/** Runs a command with no server, to learn what it declares and which faults reach it. */
export async function examine(
  command: ShellCommand,
): Promise<Greeting & Pick<ExecProgram, "fixedClock" | "startCpuMs">> {
  const processes = new Processes();
  const program = startProgram(processes, command, false);
  try {
    const greeting = await program.greeting();
    const declaration = namedSafely(greeting.declaration, command);
    const tellsTime = typeof (await ping(program)).clock === "number";
    await checkPausing(program);
    const startCpuMs = await cpuMsOf(program.child.subprocess.pid ?? 0, true).then(
      (ms) => ms + CPU_TICK_MS,
      // That takes `ps`, which a small image lacks. Processes then start one after another.
      () => undefined,
    );
    const reason = tellsTime
      ? await whyClockIsFixed(processes, command)
      : 'its "pong" has no "clock" to check a jump by';
    return {
      ...greeting,
      declaration,
      startCpuMs,
      fixedClock: reason && `Its own clock is never made to jump: ${reason}.`,
    };
  } catch (error) {
    throw error instanceof ProgramSilent ? new ProgramSilent(error.message + program.lastWords) : error;
  } finally {
    await processes.close();
  }
}
