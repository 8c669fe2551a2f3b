import childProcess, { ChildProcess } from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
import { basename } from "node:path";
import { PassThrough } from "node:stream";
import { promisify } from "node:util";

export interface ProcessGuard {
  /** Told why a process was stopped. The trial is over. */
  refused(message: string): void;
  /** Asked when the lock runs a program for its output. If so, that only fails, as if the program could not be run. */
  mayGoWithout(program: string): boolean;
}

/** Never its arguments or variables, which may be secret. */
const programOf = (command: unknown): string => basename(/^[\w./-]+(?=\s|$)/.exec(String(command))?.[0] ?? "a command");

const refusalOf = (program: string): string =>
  `The lock tried to start a process (${program}), which could reach any server, and was stopped. ` +
  "Leave that out of the adapter, or run the lock as a program, with --exec.";

/**
 * From now on this process starts no other. Libraries ask `ldd` or `git` a question as they load, and do without an
 * answer. A process that is started to work beside the lock is different: without it, any verdict would be of another lock.
 */
export function guardProcesses(guard: ProcessGuard): void {
  const refuse = (program: string): never => {
    guard.refused(refusalOf(program));
    throw new Error(refusalOf(program));
  };
  const failureOf = (program: string): Error =>
    guard.mayGoWithout(program) ? Object.assign(new Error(refusalOf(program)), { code: "EACCES" }) : refuse(program);

  /** The program that `exec` or `execFile` is starting. */
  let asked: string | undefined;
  // Every asynchronous form comes to this, `fork` and `cluster.fork` too.
  Reflect.set(ChildProcess.prototype, "spawn", function (this: ChildProcess, { file }: { file: string }) {
    const error = asked === undefined ? refuse(programOf(file)) : failureOf(asked);
    const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
    Object.assign(this, { _handle: null, stdin, stdout, stderr });
    process.nextTick(() => {
      this.emit("error", error);
      this.emit("close", null, null);
    });
  });
  const asking = (real: (...args: never[]) => unknown) =>
    function ask(command: unknown, ...rest: unknown[]): unknown {
      asked = programOf(command);
      try {
        return Reflect.apply(real, undefined, [command, ...rest]);
      } finally {
        asked = undefined;
      }
    };
  const fail = (command: unknown): never => {
    throw failureOf(programOf(command));
  };
  const { execFile } = childProcess;
  Object.assign(childProcess, {
    // Node's `exec` calls this one.
    execFile: Object.assign(asking(execFile), {
      [promisify.custom]: asking(Reflect.get(execFile, promisify.custom)),
    }),
    execSync: fail,
    execFileSync: fail,
    spawnSync(command: unknown) {
      const error = failureOf(programOf(command));
      return { error, pid: 0, status: null, signal: null, output: null, stdout: "", stderr: "" };
    },
  });
  if ("execve" in process) process.execve = (file: unknown) => refuse(programOf(file));
  syncBuiltinESMExports();
}
