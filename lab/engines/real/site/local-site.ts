import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { execa } from "execa";
import { messageOf, UsageError } from "../../../model/errors.js";
import { hasFault, SERVICES, type ServiceName } from "../../../model/service.js";
import type { Launcher } from "../../../services/contract/launcher.js";
import { loadService } from "../../../services/load.js";
import { redisLauncher } from "../../../services/redis/real/launcher.js";
import type { Processes } from "../../../system/processes.js";
import {
  canJumpClocks,
  findLibfaketime,
  findRedis,
  findToxiproxy,
  isTooOld,
  OLDEST_REDIS,
  type Prerequisite,
} from "../../../system/programs.js";
import { localServers } from "./local-server.js";
import type { ForwardedPort, Site } from "./site.js";
import { Toxiproxy } from "./toxiproxy.js";

const samePort = async (port: number): Promise<ForwardedPort> => ({ port, dispose: async () => {} });

/** This machine's own programs. They end with `processes`. */
export async function openLocalSite(processes: Processes, service: ServiceName): Promise<Site> {
  const [{ launcher, server }, toxiproxy] = await Promise.all([serverOf(service, processes), findToxiproxy()]);
  const toxiproxyServer = pathOf(toxiproxy);
  // A client's clock can do without it, and a server's cannot.
  const isNeeded = hasFault(service, "server-clock-jump");
  const libfaketime = canJumpClocks() ? (isNeeded ? pathOf(findLibfaketime()) : findLibfaketime().path) : undefined;
  try {
    return {
      server,
      startServer: localServers({ processes, launcher, libfaketime }),
      toxiproxy: await Toxiproxy.start(processes, toxiproxyServer),
      forwarding: { fromLab: samePort, fromSite: samePort },
      clientsLibfaketime: libfaketime,
      onStall: () => () => {},
      close: async () => {},
    };
  } catch (error) {
    throw new UsageError(`${toxiproxyServer} did not start: ${messageOf(error)} ${toxiproxy.howToGet}`);
  }
}

async function serverOf(service: ServiceName, processes: Processes): Promise<{ launcher: Launcher; server: string }> {
  if (service !== "redis") {
    const { programs, launcher } = await loadService(service);
    const found = await programs();
    const version = found.find(({ name }) => name === service)?.version ?? "of an unknown version";
    return { launcher: await launcher(found.map(pathOf), processes), server: `${SERVICES[service].title} ${version}` };
  }
  const redis = await findRedis();
  const path = pathOf(redis);
  if (redis.version === undefined) throw new UsageError(`${path} does not run as a Redis server. ${redis.howToGet}`);
  if (!isTooOld(redis.version))
    return { launcher: redisLauncher(path), server: `${await makerOf(path)} ${redis.version}` };
  throw new UsageError(
    `${path} is version ${redis.version}, and the real engine needs ${OLDEST_REDIS} or later. ` +
      "Install a newer one, and set LOCKLAB_REDIS_SERVER to its path.",
  );
}

/** Valkey installs itself as redis-server too, so the file's name is only a last resort. */
async function makerOf(path: string): Promise<string> {
  const { stdout } = await execa(path, ["--version"]);
  return /^(\w+) server v=/.exec(stdout)?.[1] ?? basename(realpathSync(path));
}

function pathOf({ name, path, howToGet }: Prerequisite): string {
  if (path !== undefined) return path;
  throw new UsageError(`The real engine needs ${name}, which was not found. ${howToGet} Or use --engine docker.`);
}
