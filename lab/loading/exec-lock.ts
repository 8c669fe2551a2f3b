import { examine } from "../engines/real/clients/exec/examine.js";
import { UsageError } from "../model/errors.js";
import { YOUR_COMMAND } from "../model/replay-command.js";
import type { LoadedLock } from "../runner/loaded-lock.js";
import { unfitPlatform } from "../system/programs.js";

/** Asks the program that a shell command starts what it declares. */
export async function loadExecLock(command: string, env: Record<string, string>): Promise<LoadedLock> {
  if (typeof command !== "string" || command.trim() === "" || command.includes("\0"))
    throw new UsageError('exec needs a shell command, such as --exec "python3 lock.py".');
  if (command === YOUR_COMMAND)
    throw new UsageError(`No saved file has the command, as it may hold a secret. Put it in place of ${YOUR_COMMAND}.`);
  const unfit = unfitPlatform();
  if (unfit) throw new UsageError(unfit);
  const { declaration, ...abilities } = await examine({ command, env });
  const { service, nodes } = declaration;
  return { declaration, exec: command, env, packages: {}, program: { command, env, service, nodes, ...abilities } };
}
