import { messageOf, UsageError } from "../../model/errors.js";
import { hasFault, type ServiceName } from "../../model/service.js";
import { Toxiproxy } from "./links/toxiproxy.js";
import type { Processes } from "./processes.js";
import {
  canJumpClocks,
  findLibfaketime,
  findRedis,
  findToxiproxy,
  isTooOld,
  OLDEST_REDIS,
  type Program,
} from "./programs.js";
import type { Launcher } from "./servers/launcher.js";
import { localServers } from "./servers/local-server.js";
import { redisLauncher } from "./servers/redis-launcher.js";
import { loadService } from "./services/load.js";
import type { Doorway, Site } from "./site.js";

const samePort = async (port: number): Promise<Doorway> => ({ port, dispose: async () => {} });

/** This machine's own programs. They end with `processes`. */
export async function openLocalSite(processes: Processes, service: ServiceName): Promise<Site> {
  const [launcher, toxiproxy] = await Promise.all([launcherOf(service, processes), findToxiproxy()]);
  const toxiproxyServer = pathOf(toxiproxy);
  // A client's clock can do without it, and a server's cannot.
  const isNeeded = hasFault(service, "server-clock-jump");
  const libfaketime = canJumpClocks() ? (isNeeded ? pathOf(findLibfaketime()) : findLibfaketime().path) : undefined;
  try {
    return {
      startServer: localServers({ processes, launcher, libfaketime }),
      toxiproxy: await Toxiproxy.start(processes, toxiproxyServer),
      passage: { fromLab: samePort, fromToxiproxy: samePort },
      clientsLibfaketime: libfaketime,
      onStall: () => () => {},
      close: async () => {},
    };
  } catch (error) {
    throw new UsageError(`${toxiproxyServer} did not start: ${messageOf(error)} ${toxiproxy.howToGet}`);
  }
}

async function launcherOf(service: ServiceName, processes: Processes): Promise<Launcher> {
  if (service !== "redis") {
    const { programs, launcher } = await loadService(service);
    return launcher((await programs()).map(pathOf), processes);
  }
  const redis = await findRedis();
  const path = pathOf(redis);
  if (redis.version === undefined) throw new UsageError(`${path} does not run as a Redis server. ${redis.howToGet}`);
  if (!isTooOld(redis.version)) return redisLauncher(path);
  throw new UsageError(
    `${path} is version ${redis.version}, and the real engine needs ${OLDEST_REDIS} or later. ` +
      "Install a newer one, and set LOCKLAB_REDIS_SERVER to its path.",
  );
}

function pathOf({ name, path, howToGet }: Program): string {
  if (path !== undefined) return path;
  throw new UsageError(`The real engine needs ${name}, which was not found. ${howToGet} Or use --engine docker.`);
}
