import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { promisify } from "node:util";
import which from "which";
import type { RealEngineName } from "../../model/history.js";
import type { Plan } from "../../model/plan.js";
import { OTHER_SERVICES } from "../../model/service.js";
import { packagePath } from "../paths.js";

/** The first with PEXPIRETIME, by which the tap reads a lease. */
export const OLDEST_REDIS = 7;

export const isTooOld = (redisVersion: string): boolean => Number.parseInt(redisVersion, 10) < OLDEST_REDIS;

export const isAtLeast = (version: string, oldest: string): boolean =>
  version.localeCompare(oldest, "en", { numeric: true }) >= 0;

export interface Program {
  name: string;
  /** Absent when the program is missing. */
  path?: string;
  version?: string;
  howToGet: string;
}

/** What the real engine stands on: redis-server, toxiproxy-server and libfaketime, in that order. */
export function findPrograms(): Promise<Program[]> {
  return Promise.all([findRedis(), findToxiproxy(), findLibfaketime()]);
}

export const findRedis = (): Promise<Program> => findExecutable("redis-server", "LOCKLAB_REDIS_SERVER");

export const findToxiproxy = (): Promise<Program> => findExecutable("toxiproxy-server", "LOCKLAB_TOXIPROXY");

export function findLibfaketime(): Program {
  const override = process.env.LOCKLAB_LIBFAKETIME;
  const candidates = override
    ? [resolve(override)]
    : libraryFolders().map((folder) => join(folder, "faketime", "libfaketimeMT.so.1"));
  const path = candidates.find((candidate) => existsSync(candidate));
  if (!canJumpClocks()) return { name: "libfaketime", howToGet: "Not needed here: clock jumps run on Linux only." };
  return { name: "libfaketime", ...(path && { path }), howToGet: howToGet("LOCKLAB_LIBFAKETIME") };
}

export const canJumpClocks = (): boolean => process.platform === "linux";

/** Why this platform can run no real trial, if it cannot. */
export function unfitPlatform(): string | undefined {
  if (process.platform !== "win32") return undefined;
  return "The lab pauses clients with SIGSTOP, which Windows lacks. Run it in WSL, or with `docker compose run --rm suite`.";
}

/** Why this platform cannot make one of the plan's faults, if it cannot. */
export function unsupportedFault(engine: RealEngineName, plan: Plan): string | undefined {
  if (engine === "docker") return undefined;
  const jump = plan.faults.find(({ kind }) => kind === "server-clock-jump" || kind === "client-clock-jump");
  return jump && !canJumpClocks() ? `The real engine makes a ${jump.kind} with libfaketime, on Linux only.` : undefined;
}

/** On PATH, where the set-up script puts it, or in one of the `usual` folders. `variable` names another. */
export async function findExecutable(name: string, variable: string, usual: string[] = []): Promise<Program> {
  const installed = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "locklab", "bin");
  const folders = [process.env.PATH, installed, ...usual].filter(Boolean).join(delimiter);
  const path = await which(process.env[variable] || name, { path: folders, nothrow: true });
  const version = path && (await versionOf(path));
  return { name, ...(path && { path: resolve(path) }), ...(version && { version }), howToGet: howToGet(variable) };
}

async function versionOf(path: string): Promise<string | undefined> {
  const answer = await promisify(execFile)(path, ["--version"], { timeout: 5000 }).catch(() => undefined);
  return answer?.stdout.match(/\d+\.\d+(\.\d+)?/)?.[0];
}

export function howToGet(variable: string): string {
  const service = OTHER_SERVICES.find((name) => variable.includes(name.toUpperCase()));
  const install = `bash ${packagePath("scripts", "install-real-engine.sh")}${service ? ` ${service}` : ""}`;
  const override = process.env[variable];
  return override
    ? `${variable} is "${override}": mend it, or unset it and run \`${install}\`.`
    : `Run \`${install}\`, or set ${variable} to its path.`;
}

function libraryFolders(): string[] {
  const perArchitecture = existsSync("/usr/lib") ? readdirSync("/usr/lib").filter((name) => /-linux-/.test(name)) : [];
  const common = ["/usr/lib", "/usr/lib64", "/usr/local/lib", "/home/linuxbrew/.linuxbrew/lib"];
  return [...perArchitecture.map((name) => join("/usr/lib", name)), ...common];
}
