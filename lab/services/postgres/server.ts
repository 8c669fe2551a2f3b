import { existsSync, realpathSync } from "node:fs";
import { chmod, chown, readdir, rename, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf, UsageError } from "../../model/errors.js";
import type { Processes } from "../../system/processes.js";
import { findExecutable, namesIn, type Prerequisite } from "../../system/programs.js";
import { LOOPBACK } from "../../system/sockets.js";
import type { Launcher } from "../contract/launcher.js";
import type { MemberConfig } from "../sessions/members.js";

/** The one role and the one database. */
export const LOGIN = { user: "postgres", database: "postgres" };

/** Debian and the makers' image keep a folder here for each version, and none of them on PATH. */
const VERSIONS = "/usr/lib/postgresql";

/** It refuses to run as root. Any login is a superuser, so its own user should own nothing else. */
const NOBODY = { uid: 65534, gid: 65534 };

/** A commit is written, though not synced, so it outlasts the process. Nothing runs in the background. */
const SETTINGS = {
  listen_addresses: LOOPBACK,
  unix_socket_directories: "",
  shared_memory_type: "mmap",
  dynamic_shared_memory_type: "mmap",
  shared_buffers: "8MB",
  max_connections: "200",
  fsync: "off",
  autovacuum: "off",
  jit: "off",
  max_worker_processes: "0",
  max_logical_replication_workers: "0",
  restart_after_crash: "off",
  log_min_messages: "log",
  log_min_error_statement: "panic",
  timezone: "UTC",
};

const INITDB_OPTIONS = ["--auth=trust", "--no-sync", "--wal-segsize=1", "--locale=C", "--encoding=UTF8"];

export async function programs(): Promise<Prerequisite[]> {
  const newestFirst = namesIn(VERSIONS).sort((first, second) => Number(second) - Number(first));
  const usual = newestFirst.map((version) => join(VERSIONS, version, "bin"));
  return [await findExecutable("postgres", "LOCKLAB_POSTGRES", usual)];
}

/** The template databases are two thirds of the files. No client reaches them, so the copies need only links. */
async function moveTemplates(databases: string, shared: string): Promise<void> {
  const oldestFirst = (await readdir(databases)).sort((first, second) => Number(first) - Number(second));
  for (const template of oldestFirst.slice(0, 2)) {
    await rename(join(databases, template), join(shared, template));
    await symlink(join(shared, template), join(databases, template));
  }
}

/** initdb takes a second or more, so it runs once, and each server starts from a copy. */
export async function launcher(file: string, processes: Processes): Promise<Launcher<MemberConfig>> {
  const user = process.getuid?.() === 0 ? NOBODY : undefined;

  async function fill(folder: string, program: string, args: string[], stopSignal?: NodeJS.Signals): Promise<void> {
    await chmod(folder, 0o700);
    if (user) await chown(folder, user.uid, user.gid);
    const options = { cwd: folder, stderr: "pipe", env: { LC_ALL: "C", TZ: "UTC" }, ...user } as const;
    const child = processes.start(program, args, options, stopSignal);
    const how = await child.ended;
    if (how !== "exit code 0") throw new Error(`${program} failed (${child.lastLine || how}).`);
  }

  const shared = processes.makeFolder();
  const original = join(shared, "data");
  // Only the initdb beside a server is sure to be of its version.
  const initdb = join(dirname(realpathSync(file)), "initdb");
  // It is left to finish: any signal that ends it early can leave its shared memory behind.
  await fill(shared, initdb, [...INITDB_OPTIONS, "-U", LOGIN.user, "-D", original], "SIGCONT").catch((error) => {
    const asRoot = user ? ` Under root it runs as user ${user.uid}, who must be able to reach it and ${tmpdir()}.` : "";
    throw new UsageError(
      `${messageOf(error)}${asRoot} Set LOCKLAB_POSTGRES to a postgres with initdb beside it, or use --engine docker.`,
    );
  });

  await moveTemplates(join(original, "base"), shared);

  return {
    name: "postgres",
    ready: /ready to accept connections/,
    // An immediate shutdown: a crash as far as the data goes, but it ends the backends and frees System V memory.
    stopSignal: "SIGQUIT",
    async prepare(folder, { index, ports }) {
      if (!existsSync(join(folder, "PG_VERSION"))) await fill(folder, "cp", ["-RP", `${original}/.`, "."]);
      const port = ports[index]?.[0] ?? 0;
      const settings = Object.entries({ ...SETTINGS, port }).map(([name, value]) => `--${name}=${value}`);
      return { file, args: ["-D", folder, ...settings], user, port };
    },
  };
}
