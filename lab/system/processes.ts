import type { ChildProcess } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa, type Options } from "execa";
import { onExit } from "signal-exit";
import { inTime } from "./waiting.js";

/** libfaketime leaves these behind a killed process, each with the process id at its end. */
const SHARED_MEMORY = ["/dev/shm/faketime_shm_", "/dev/shm/sem.faketime_sem_"];

/** Each line of its input lists the living, as PID:SIGNAL. The input ends when the lab does, even by SIGKILL. */
const REAPER = `
  while read -r line; do pids=$line; done
  for child in $pids; do kill -s "\${child#*:SIG}" -- "-\${child%:*}"; kill -s CONT -- "-\${child%:*}"; done
  patience=50
  for child in $pids; do
    pid=\${child%:*}
    while [ "$child" != "$pid:SIGKILL" ] && [ $((patience -= 1)) -gt 0 ] && kill -0 "$pid"; do sleep 0.1; done
    kill -s KILL -- "-$pid"; rm -f ${SHARED_MEMORY.map((prefix) => `"${prefix}$pid"`).join(" ")}
  done
  rm -rf "$1"`;

const OUTPUT_KEPT = 2000;
const LAST_WORDS_MS = 2000;

/** A process of the lab's, in a group of its own so that a terminal's Ctrl-C reaches only the lab. */
export class Child {
  /** Says how it ended, once all that it sent has been read. */
  readonly ended: Promise<string>;
  /** The end of what it printed. If the lab talks to it, its standard output is the answers, and no part of this. */
  output = "";
  /** Whether its end was the lab's doing. */
  killed = false;
  private exited = false;

  /** `stopSignal` is a signal that ends it, where SIGKILL would leave something behind. */
  constructor(
    readonly subprocess: ChildProcess,
    readonly stopSignal: NodeJS.Signals = "SIGKILL",
  ) {
    for (const stream of [subprocess.stdin ? null : subprocess.stdout, subprocess.stderr]) {
      stream?.setEncoding("utf8").on("data", (text: string) => {
        this.output = (this.output + text).slice(-OUTPUT_KEPT);
      });
    }
    subprocess.once("exit", () => {
      this.reap();
      // A descendant that left the group would keep the pipes open for ever.
      const hangUp = (): void => [subprocess.stdout, subprocess.stderr].forEach((stream) => void stream?.destroy());
      setTimeout(hangUp, LAST_WORDS_MS).unref();
    });
    this.ended = new Promise((resolve) => {
      subprocess.on("error", (error) => subprocess.pid === undefined && resolve(error.message));
      subprocess.once("close", (code, signal) => resolve(signal ?? `exit code ${code}`));
    });
  }

  get lastLine(): string {
    return this.output.trim().split("\n").at(-1) ?? "";
  }

  signal(name: NodeJS.Signals): void {
    const { pid } = this.subprocess;
    if (this.exited || pid === undefined) return;
    try {
      process.kill(-pid, name);
    } catch {
      // Its group is already empty.
    }
  }

  async kill(): Promise<void> {
    this.killed = true;
    if (this.stopSignal !== "SIGKILL") {
      this.signal(this.stopSignal);
      this.signal("SIGCONT");
      await inTime("a process to end", this.ended).catch(() => {});
    }
    this.signal("SIGKILL");
    // What nobody reads any more would keep the pipe open.
    this.subprocess.stdout?.destroy();
    await this.ended;
  }

  /** Ends whatever is left of its group at once, and removes what that leaves outside the lab's folder. */
  reap(): void {
    this.signal("SIGKILL");
    this.exited = true;
    for (const prefix of SHARED_MEMORY) rmSync(`${prefix}${this.subprocess.pid}`, { force: true });
  }
}

/** Starts the engine's processes and holds their files. None outlives the lab, however it ends. */
export class Processes {
  private readonly root = mkdtempSync(join(tmpdir(), "locklab-"));
  private readonly children = new Set<Child>();
  private readonly reaper = execa("/bin/sh", ["-c", REAPER, "locklab-reaper", this.root], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    reject: false,
  });
  private readonly stopWatchingExit = onExit(() => {
    // Any other signal takes time, which only the reaper has.
    const leaving = [...this.children].filter(({ stopSignal }) => stopSignal !== "SIGKILL");
    for (const child of this.children) if (!leaving.includes(child)) child.reap();
    if (leaving.length > 0) return;
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
    this.reaper.kill("SIGKILL");
  });
  private closed = false;

  makeFolder(): string {
    // A server that runs as another user must get to its own folder. Each stays private until it is opened to one.
    chmodSync(this.root, 0o711);
    return mkdtempSync(join(this.root, "process-"));
  }

  start(
    file: string,
    args: string[],
    options: Pick<Options, "env" | "ipc" | "stdin" | "stdout" | "stderr" | "cwd" | "uid" | "gid">,
    stopSignal?: NodeJS.Signals,
  ): Child {
    if (this.closed) throw new Error("The real engine is closed.");
    const unattended = { stdin: "ignore", stderr: "ignore", buffer: false, reject: false, detached: true } as const;
    const subprocess = execa(file, args, { ...unattended, serialization: "json", ...options });
    const child = new Child(subprocess as ChildProcess, stopSignal);
    this.children.add(child);
    this.tellReaper();
    void child.ended.then(() => {
      this.children.delete(child);
      this.tellReaper();
    });
    return child;
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.children].map((child) => child.kill()));
    this.reaper.stdin.end();
    await this.reaper;
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
    this.stopWatchingExit();
  }

  private tellReaper(): void {
    const pids = [...this.children].map(({ subprocess, stopSignal }) => `${subprocess.pid}:${stopSignal}`);
    if (this.reaper.stdin.writable) this.reaper.stdin.write(`${pids.join(" ")}\n`);
  }
}
