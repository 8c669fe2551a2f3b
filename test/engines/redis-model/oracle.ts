import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createConnection, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import { encodeCommand, type Reply, ReplyReader } from "../../../lab/engines/resp.js";

const LIBFAKETIME =
  (existsSync("/usr/lib") ? readdirSync("/usr/lib") : [])
    .map((directory) => `/usr/lib/${directory}/faketime/libfaketimeMT.so.1`)
    .find((path) => existsSync(path)) ?? "/usr/lib/*/faketime/libfaketimeMT.so.1";

const version = spawnSync("redis-server", ["--version"], { encoding: "utf8" }).stdout ?? "";

/** Other versions of Redis word their errors differently, so they count as a missing program. */
export const ORACLE_PROGRAMS = [version.includes(" v=7.0.") ? "redis-server" : "redis-server 7.0", LIBFAKETIME];

class Connection {
  private readonly socket: Socket;
  private readonly frames: { reply: Reply; bytes: string }[] = [];

  constructor(port: number) {
    const reader = new ReplyReader();
    this.socket = createConnection({ host: "127.0.0.1", port, noDelay: true }).setEncoding("latin1");
    this.socket.on("data", (bytes: string) => this.frames.push(...reader.feed(bytes)));
  }

  send(args: readonly string[]): void {
    this.socket.write(encodeCommand(args), "latin1");
  }

  async receive(): Promise<{ reply: Reply; bytes: string }> {
    for (;;) {
      const frame = this.frames.shift();
      if (frame !== undefined) return frame;
      await once(this.socket, "data", { signal: AbortSignal.timeout(10_000) });
    }
  }

  async call(...args: string[]): Promise<Reply> {
    this.send(args);
    return (await this.receive()).reply;
  }

  close(): void {
    this.socket.destroy();
  }
}

export type Oracle = Awaited<ReturnType<typeof startOracle>>;

/** A real redis-server whose clock stands still until it is set, and whose keys expire only when looked at. */
export async function startOracle(startTime: number) {
  const directory = mkdtempSync(join(tmpdir(), "locklab-oracle-"));
  const clockFile = join(directory, "clock");
  const setClock = (epochMs: number) => {
    // The extra half millisecond keeps libfaketime's float arithmetic from landing just short.
    writeFileSync(`${clockFile}.new`, new Date(epochMs).toISOString().replace("T", " ").replace("Z", "5"));
    renameSync(`${clockFile}.new`, clockFile);
  };
  setClock(startTime);
  const port = await getPort({ host: "127.0.0.1" });
  const options = ["--port", String(port), "--bind", "127.0.0.1", "--save", "", "--enable-debug-command", "local"];
  const env = {
    PATH: process.env.PATH,
    TZ: "UTC",
    LD_PRELOAD: `${LIBFAKETIME}:libc.so.6`,
    FAKETIME_TIMESTAMP_FILE: clockFile,
    FAKETIME_NO_CACHE: "1",
    FAKETIME_DONT_FAKE_MONOTONIC: "1",
  };
  const child = spawn("redis-server", options, { cwd: directory, env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  await new Promise<void>((resolve, reject) => {
    let log = "";
    child.stdout.on("data", (chunk) => {
      log += chunk;
      if (log.includes("Ready to accept connections")) resolve();
    });
    exited.then(() => reject(new Error(`redis-server ended before it was ready:\n${log}`)), reject);
  });
  const control = new Connection(port);
  await control.call("DEBUG", "SET-ACTIVE-EXPIRE", "0");

  return {
    control,
    setClock,
    connect: () => new Connection(port),
    /** A blocked command sends nothing, so this is the only sign that the server has read it. */
    async untilBlocked(clients: number): Promise<void> {
      const deadline = Date.now() + 10_000;
      while (!String(await control.call("INFO", "clients")).includes(`\nblocked_clients:${clients}\r`)) {
        if (Date.now() > deadline) throw new Error(`Redis does not have ${clients} blocked clients`);
      }
    },
    async stop(): Promise<void> {
      control.close();
      child.kill("SIGKILL");
      await exited;
      const leftovers = [directory, `/dev/shm/faketime_shm_${child.pid}`, `/dev/shm/sem.faketime_sem_${child.pid}`];
      for (const path of leftovers) rmSync(path, { recursive: true, force: true });
    },
  };
}
