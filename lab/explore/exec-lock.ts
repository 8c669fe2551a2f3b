import { examine } from "../engines/real/exec/examine.js";
import { unfitPlatform } from "../engines/real/programs.js";
import { UsageError } from "../model/errors.js";
import type { Lock } from "./lab.js";

/** Asks the program that a shell command starts what it declares. */
export async function loadExecLock(command: string, env: Record<string, string>): Promise<Lock> {
  if (typeof command !== "string" || command.trim() === "" || command.includes("\0"))
    throw new UsageError('exec needs a shell command, such as --exec "python3 lock.py".');
  const unfit = unfitPlatform();
  if (unfit) throw new UsageError(unfit);
  const { declaration, fixedClock } = await examine({ command, env });
  const { service, nodes } = declaration;
  return { declaration, exec: command, env, packages: {}, program: { command, env, service, nodes, fixedClock } };
}
