import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createConnection, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import type { LastingError } from "../../../../../lab/model/fault-kinds.js";
import { REDIS_VERSION } from "../../../../../lab/services/redis/model/version.js";
import { findRedis } from "../../../../../lab/services/redis/real/program.js";
import { encodeCommand, type Reply, ReplyReader } from "../../../../../lab/services/redis/resp.js";
import { findLibfaketime } from "../../../../../lab/system/programs.js";

const REDIS = (await findRedis()).path ?? "redis-server";
const LIBFAKETIME = findLibfaketime().path ?? "libfaketime";
const banner = spawnSync(REDIS, ["--version"], { encoding: "utf8" }).stdout ?? "";

export const IS_VALKEY = banner.startsWith("Valkey");

/** Other versions of Redis word their errors differently, so they count as a missing program. */
const SERIES = REDIS_VERSION.replace(/\d+$/, "");
export const ORACLE_PROGRAMS = [banner.includes(` v=${SERIES}`) ? REDIS : `Redis ${SERIES}x`, LIBFAKETIME];
export const VALKEY_OR_ORACLE = IS_VALKEY ? [REDIS, LIBFAKETIME] : ORACLE_PROGRAMS;

const host = "127.0.0.1";
/** In a Cluster, the slots from here on are another master's. */
export const FIRST_FOREIGN_SLOT = 14_000;

export class Connection {
  private readonly socket: Socket;
  private readonly frames: { reply: Reply; bytes: string }[] = [];

  constructor(port: number) {
    const reader = new ReplyReader();
    this.socket = createConnection({ host, port, noDelay: true }).setEncoding("latin1");
    this.socket.on("data", (bytes: string) => this.frames.push(...reader.feed(bytes)));
  }

  send(args: readonly string[], times = 1): void {
    this.socket.write(encodeCommand(args).repeat(times), "latin1");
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

  /** Asks again and again, for what the server gives no other sign of. */
  async until(text: string, ...args: string[]): Promise<void> {
    const deadline = Date.now() + 20_000;
    while (!JSON.stringify(await this.call(...args)).includes(text)) {
      if (Date.now() > deadline) throw new Error(`${args.join(" ")} never said ${text}`);
    }
  }

  close(): void {
    this.socket.destroy();
  }
}

async function startServer(directory: string, options: string[], env: NodeJS.ProcessEnv = {}) {
  const port = await getPort({ host });
  const common = ["--port", String(port), "--bind", host, "--save", "", "--enable-debug-command", "local"];
  const child = spawn(REDIS, [...common, ...options], { cwd: directory, env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  await new Promise<void>((resolve, reject) => {
    let log = "";
    child.stdout.on("data", (chunk) => {
      log += chunk;
      if (log.includes("Ready to accept connections")) resolve();
    });
    exited.then(() => reject(new Error(`redis-server ended before it was ready:\n${log}`)), reject);
  });
  const stop = async () => {
    child.kill("SIGKILL");
    await exited;
    for (const name of ["faketime_shm", "sem.faketime_sem"]) rmSync(`/dev/shm/${name}_${child.pid}`, { force: true });
  };
  return { port, child, stop };
}

/** The other master never answers, and is never given up on. */
async function clusterOptions(directory: string, otherPort: number): Promise<string[]> {
  const nodes = [
    `${"a".repeat(40)} :0@0 myself,master - 0 0 1 connected 0-${FIRST_FOREIGN_SLOT - 1}`,
    `${"b".repeat(40)} ${host}:${otherPort}@${otherPort} master - 0 0 2 connected ${FIRST_FOREIGN_SLOT}-16383`,
  ];
  writeFileSync(join(directory, "nodes.conf"), `${nodes.join("\n")}\n`);
  const busPort = String(await getPort({ host }));
  return ["--cluster-enabled", "yes", "--cluster-port", busPort, "--cluster-node-timeout", "1000000000"];
}

export type Oracle = Awaited<ReturnType<typeof startOracle>>;

/** A real redis-server whose clock stands still until it is set, and whose keys expire only when looked at. */
export async function startOracle(startTime: number, kind: "alone" | "cluster" | "replicated" = "alone") {
  const directory = mkdtempSync(join(tmpdir(), "locklab-oracle-"));
  const clockFile = join(directory, "clock");
  const setClock = (epochMs: number) => {
    // The extra half millisecond keeps libfaketime's float arithmetic from landing just short.
    writeFileSync(`${clockFile}.new`, new Date(epochMs).toISOString().replace("T", " ").replace("Z", "5"));
    renameSync(`${clockFile}.new`, clockFile);
  };
  // A master of a Cluster takes no key in its first seconds.
  setClock(startTime - 60_000);
  const closedPort = await getPort({ host });
  const options = kind === "cluster" ? await clusterOptions(directory, closedPort) : [];
  const master = await startServer(directory, [...options, "--repl-diskless-sync-delay", "0"], {
    TZ: "UTC",
    LD_PRELOAD: `${LIBFAKETIME}:libc.so.6`,
    FAKETIME_TIMESTAMP_FILE: clockFile,
    FAKETIME_NO_CACHE: "1",
    FAKETIME_DONT_FAKE_MONOTONIC: "1",
  });
  const connect = () => new Connection(master.port);
  const control = connect();
  await control.call("DEBUG", "SET-ACTIVE-EXPIRE", "0");
  setClock(startTime);
  if (kind === "cluster") await control.until("cluster_state:ok", "CLUSTER", "INFO");
  const replica =
    kind === "replicated" ? await startServer(directory, ["--replicaof", host, String(master.port)]) : undefined;
  if (replica) await control.until("state=online", "INFO", "replication");
  let state: LastingError | undefined;
  let loader: Connection | undefined;

  /** Reloads a filler slowly, over and over. The server answers others only between its keys. */
  async function startLoading(): Promise<void> {
    await control.call("CONFIG", "SET", "key-load-delay", "20", "loading-process-events-interval-bytes", "1024");
    await control.call("DEBUG", "POPULATE", "50000", "filler", "80");
    await control.call("CONFIG", "SET", "rdbcompression", "no");
    loader = connect();
    loader.send(["DEBUG", "RELOAD"], 500);
    await control.until("\\nloading:1", "INFO", "persistence");
  }

  async function setCoverage(isWhole: boolean): Promise<void> {
    await control.call("CLUSTER", isWhole ? "ADDSLOTS" : "DELSLOTS", "0");
    await control.until(`cluster_state:${isWhole ? "ok" : "fail"}`, "CLUSTER", "INFO");
  }

  return {
    kind,
    port: master.port,
    control,
    setClock,
    connect,
    otherMaster: `${host}:${closedPort}`,
    /** A blocked command sends nothing, so this is the only sign that the server has read it. */
    untilBlocked: (clients: number) => control.until(`\\nblocked_clients:${clients}\\r`, "INFO", "clients"),
    /** Lets the replica acknowledge everything, and freezes it again. */
    async catchUp(): Promise<void> {
      replica?.child.kill("SIGCONT");
      await control.call("PUBLISH", "-", "");
      await control.call("WAIT", "1", "0");
      replica?.child.kill("SIGSTOP");
    },
    /** There is no way back from LOADING. */
    async refuseWith(error: LastingError | undefined): Promise<void> {
      if (state === "READONLY") await control.call("REPLICAOF", "NO", "ONE");
      if (state === "OOM") await control.call("CONFIG", "SET", "maxmemory", "0");
      if (state === "CLUSTERDOWN") await setCoverage(true);
      state = error;
      if (state === "READONLY") await control.call("REPLICAOF", host, String(closedPort));
      if (state === "OOM") await control.call("CONFIG", "SET", "maxmemory", "1");
      if (state === "CLUSTERDOWN") await setCoverage(false);
      if (state === "LOADING" && !loader) await startLoading();
    },
    async stop(): Promise<void> {
      control.close();
      loader?.close();
      await Promise.all([master.stop(), replica?.stop()]);
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
