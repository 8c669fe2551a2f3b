import { execFile } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import which from "which";
import type { RealEngineName } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import { OTHER_SERVICES } from "../model/service.js";
import { packagePath } from "./paths.js";

export const isAtLeast = (version: string, oldest: string): boolean =>
  version.localeCompare(oldest, "en", { numeric: true }) >= 0;

/** A program, library or package that must be installed. */
export interface Prerequisite {
  name: string;
  /** Absent when it is missing. */
  path?: string;
  version?: string;
  howToGet: string;
}

export const findToxiproxy = (): Promise<Prerequisite> => findExecutable("toxiproxy-server", "LOCKLAB_TOXIPROXY");

export function findLibfaketime(): Prerequisite {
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
export const findExecutable = (
  name: string,
  variable: string,
  usual: string[] = [],
  query?: VersionQuery,
): Promise<Prerequisite> => findIn([process.env.PATH, installFolder(), ...usual], name, variable, query);

/** How a program is asked for its version, and where that stands in its answer. */
const USUAL_QUERY = { flag: "--version", pattern: /\d+\.\d+(\.\d+)?/ };
type VersionQuery = typeof USUAL_QUERY;

export const installFolder = (): string =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "locklab", "bin");

/** The first that tells its version, since a stub, such as macOS's `java`, may come before it. Failing that, the first. */
export async function findIn(
  folders: (string | undefined)[],
  name: string,
  variable: string,
  query = USUAL_QUERY,
): Promise<Prerequisite> {
  const options = { path: folders.filter(Boolean).join(delimiter), all: true, nothrow: true } as const;
  const paths = ((await which(process.env[variable] || name, options)) ?? []).map((path) => unlinked(resolve(path)));
  const program = { name, howToGet: howToGet(variable) };
  for (const path of paths) {
    const version = await versionOf(path, query);
    if (version) return { ...program, path, version };
  }
  return { ...program, ...(paths[0] && { path: paths[0] }) };
}

/** A server that runs as another user may reach the program, and not the set-up script's link to it. */
const unlinked = (path: string): string =>
  dirname(path) === installFolder() && lstatSync(path).isSymbolicLink()
    ? resolve(dirname(path), readlinkSync(path))
    : path;

async function versionOf(path: string, { flag, pattern }: VersionQuery): Promise<string | undefined> {
  const answer = await promisify(execFile)(path, [flag], { timeout: 5000 }).catch(() => undefined);
  return answer && pattern.exec(`${answer.stdout}\n${answer.stderr}`)?.[0];
}

export function howToGet(variable: string): string {
  const service = OTHER_SERVICES.find((name) => variable.includes(name.toUpperCase()));
  const install = `bash ${packagePath("scripts", "install-real-engine.sh")}${service ? ` ${service}` : ""}`;
  const override = process.env[variable];
  return override
    ? `${variable} is "${override}": mend it, or unset it and run \`${install}\`.`
    : `Run \`${install}\`, or set ${variable} to its path.`;
}

export const namesIn = (folder: string): string[] =>
  statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];

function libraryFolders(): string[] {
  const perArchitecture = namesIn("/usr/lib").filter((name) => /-linux-/.test(name));
  const common = ["/usr/lib", "/usr/lib64", "/usr/local/lib", "/home/linuxbrew/.linuxbrew/lib"];
  return [...perArchitecture.map((name) => join("/usr/lib", name)), ...common];
}
