import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { execa } from "execa";
import type { RealEngineName } from "../../../model/history.js";
import { findIn, installFolder, isAtLeast, type Prerequisite } from "../../../system/programs.js";
import { REDIS_VERSION } from "../model/version.js";

/** The first with PEXPIRETIME, by which the tap reads a lease. */
const OLDEST = "7";

/** The one on PATH, unless the set-up script's is newer. */
export async function findRedis(): Promise<Prerequisite> {
  const search = (folder?: string): Promise<Prerequisite> => findIn([folder], "redis-server", "LOCKLAB_REDIS_SERVER");
  const [onPath, installed] = await Promise.all([search(process.env.PATH), search(installFolder())]);
  const isAsNew = onPath.path !== undefined && isAtLeast(onPath.version ?? "0", installed.version ?? "0");
  return isAsNew || installed.path === undefined ? onPath : installed;
}

/** Valkey installs itself as redis-server too, so the file's name is only a last resort. */
export async function makerOf(path: string): Promise<string> {
  const { stdout } = await execa(path, ["--version"]);
  return /^(\w+) server v=/.exec(stdout)?.[1] ?? basename(realpathSync(path));
}

export function refusal({ path, version, howToGet }: Prerequisite, engine: RealEngineName): string | undefined {
  if (isAtLeast(version ?? "0", OLDEST)) return undefined;
  const found = version ? `Redis ${version}` : "no redis-server that runs";
  if (engine === "docker")
    return `It has ${found}. Set LOCKLAB_REDIS_IMAGE to an image with version ${OLDEST} or later.`;
  if (version === undefined) return path && `${path} does not run as a Redis server. ${howToGet}`;
  return `${path} is version ${version}, and the real engine needs ${OLDEST} or later. Install a newer one, and set LOCKLAB_REDIS_SERVER to its path.`;
}

export function advice({ path, version = "0", howToGet }: Prerequisite): string[] {
  const modelled = REDIS_VERSION.replace(/\.\d+$/, "");
  if (path === undefined || isAtLeast(version, modelled)) return [];
  return isAtLeast(version, OLDEST)
    ? [`- The simulator models Redis ${modelled}, so a verdict on this one may differ. ${howToGet}`]
    : [`✗ That is not Redis ${OLDEST} or later. ${howToGet}`];
}
