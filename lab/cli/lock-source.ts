import { Option } from "commander";
import type { LockSource } from "../loading/catalogue.js";
import { UsageError } from "../model/errors.js";

export const execFlag = (more = ""): Option =>
  new Option("--exec <command>", `a shell command that starts a lock's client in any language${more}`);

/** The one lock of a command that takes a name, a file or `--exec`. */
export function lockSource(lock: string | undefined, exec: string | undefined): LockSource {
  if (exec === undefined && lock !== undefined) return lock;
  if (exec !== undefined && lock === undefined) return { exec };
  throw new UsageError(
    exec === undefined
      ? 'The lock is missing. Give its name or file, or --exec "COMMAND".'
      : 'Give either a lock or --exec, and put the whole command in quotes: --exec "python3 lock.py".',
  );
}
