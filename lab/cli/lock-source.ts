import { Option } from "commander";
import type { LockSource } from "../loading/catalogue.js";
import { UsageError } from "../model/errors.js";

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The error quotes neither command, as Commander's own would. */
function once(command: string, earlier: string | undefined): string {
  if (earlier === undefined) return command;
  throw new UsageError('This command takes one --exec. To see several locks side by side, use "locklab run".');
}

const EXEC = ["--exec <command>", "a shell command that starts a lock's client in any language"] as const;

export const execFlag = (): Option => new Option(...EXEC).argParser(once);

export const repeatedExecFlag = (): Option => new Option(EXEC[0], `${EXEC[1]}; may be repeated`).argParser(repeated);

/** The locks of a command that takes several. */
export const lockSources = ({ lock = [], exec = [] }: { lock?: string[]; exec?: string[] }): LockSource[] => [
  ...lock,
  ...[...new Set(exec)].map((command) => ({ exec: command })),
];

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
