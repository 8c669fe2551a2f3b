import { UsageError } from "../model/errors.js";
import type { Lock } from "./lab.js";

/** Asks the program that a shell command starts what it declares. */
export async function loadExecLock(command: string, _env: Record<string, string>): Promise<Lock> {
  throw new UsageError(`"${command}" cannot be run: this version runs only lock files.`);
}
