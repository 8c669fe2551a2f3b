import { chmod, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import pLimit from "p-limit";
import type { Launcher } from "../../../services/contract/launcher.js";
import type { RealServer, ServerOptions, StartServer } from "../../../services/contract/server.js";
import { FakeClock } from "../../../system/fake-clock.js";
import type { Child, Processes } from "../../../system/processes.js";
import { inTime } from "../../../system/waiting.js";

interface Machine {
  processes: Processes;
  launcher: Launcher;
  libfaketime: string | undefined;
}

const PORT_ATTEMPTS = 5;

/** A spawn blocks the lab for some ms, so running trials get a turn between any two. */
const oneSpawnAtATime = pLimit(1);

export function localServers(machine: Machine): StartServer {
  return async (options) => {
    const server = new LocalServer(machine, options);
    try {
      await server.restart(false);
      return server;
    } catch (error) {
      await server.dispose();
      throw error;
    }
  };
}

/** A server's process on this machine. */
class LocalServer implements RealServer {
  port = 0;
  busPort = 0;
  private readonly folder: string;
  private readonly clock: FakeClock | undefined;
  private child: Child | undefined;
  private disposed = false;

  constructor(
    private readonly machine: Machine,
    private readonly options: ServerOptions,
  ) {
    this.folder = machine.processes.makeFolder();
    const { jumpsClock, clockOffsetMs = 0 } = options;
    if (!jumpsClock && clockOffsetMs === 0) return;
    if (machine.libfaketime === undefined) throw new Error("A clock jump needs libfaketime, and Linux.");
    this.clock = new FakeClock(machine.libfaketime, this.folder);
    this.clock.jump(clockOffsetMs);
  }

  get peerPort(): number {
    return this.port;
  }

  async freeze(): Promise<void> {
    this.child?.signal("SIGSTOP");
  }

  async thaw(): Promise<void> {
    this.child?.signal("SIGCONT");
  }

  async jumpClock(byMs: number): Promise<void> {
    if (!this.clock) throw new Error("This server was started with the machine's own clock.");
    this.clock.jump(byMs);
  }

  async kill(): Promise<void> {
    await this.child?.kill();
  }

  async restart(keepData: boolean): Promise<void> {
    const { name, ready, readyWithinMs } = this.machine.launcher;
    const data = join(this.folder, "data");
    if (!keepData) {
      await rm(data, { recursive: true, force: true });
      // Never recursive, which would bring back the folder of an engine that has closed meanwhile.
      await mkdir(data);
    }
    for (let attempt = 1; ; attempt++) {
      const child = await this.spawn(data);
      const death = child.ended.then((how) => new Error(`${name} ended (${how}): ${child.lastLine}`));
      if (await inTime(`${name} to start`, becomesReady(child, ready), readyWithinMs)) {
        void death.then((error) => child.killed || this.options.onDeath(error));
        return;
      }
      if (attempt === PORT_ATTEMPTS || !/address already in use/i.test(child.output)) throw await death;
    }
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await this.kill();
    await rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  private async spawn(data: string): Promise<Child> {
    const { launcher, processes } = this.machine;
    const { file, args, env, user, port, busPort = 0 } = await launcher.prepare(data, this.options.mode);
    if (user) await chmod(this.folder, 0o711);
    return oneSpawnAtATime(async () => {
      await nextTurn();
      if (this.disposed) throw new Error("The trial is over.");
      [this.port, this.busPort] = [port, busPort];
      const environment = { LC_ALL: "C", ...env, ...this.clock?.env };
      const options = { env: environment, stdout: "pipe", stderr: "pipe", cwd: data, ...user } as const;
      this.child = processes.start(file, args, options, launcher.stopSignal);
      return this.child;
    });
  }
}

function becomesReady({ subprocess, output, ended }: Child, ready: RegExp): Promise<boolean> {
  return new Promise((resolve) => {
    let log = output;
    const read = (text: string): void => {
      log += text;
      if (!ready.test(log)) return;
      for (const stream of streams) stream?.off("data", read);
      resolve(true);
    };
    const streams = [subprocess.stdout, subprocess.stderr];
    for (const stream of streams) stream?.on("data", read);
    void ended.then(() => resolve(false));
    read("");
  });
}
