import { messageOf, UsageError } from "../../../model/errors.js";
import type { RealEngineName } from "../../../model/history.js";
import { hasFault, SERVICES, type ServiceName } from "../../../model/service.js";
import type { ForwardedPort } from "../../../services/contract/host.js";
import type { Installed } from "../../../services/contract/service.js";
import { loadService } from "../../../services/load.js";
import type { Processes } from "../../../system/processes.js";
import { canJumpClocks, findLibfaketime, findToxiproxy, type Prerequisite } from "../../../system/programs.js";
import { localServers } from "./local-server.js";
import type { Site } from "./site.js";
import { Toxiproxy } from "./toxiproxy.js";

const samePort = async (port: number): Promise<ForwardedPort> => ({ port, dispose: async () => {} });

/** This machine's own programs. They end with `processes`. */
export async function openLocalSite(processes: Processes, service: ServiceName, engine: RealEngineName): Promise<Site> {
  const [{ launcher, server }, toxiproxy] = await Promise.all([
    launcherOf(processes, service, engine),
    findToxiproxy(),
  ]);
  const toxiproxyServer = installed(toxiproxy).path;
  // A client's clock can do without it, and a server's cannot.
  const isNeeded = hasFault(service, "server-clock-jump");
  const libfaketime = canJumpClocks() ? (isNeeded ? installed(findLibfaketime()) : findLibfaketime()).path : undefined;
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

async function launcherOf(processes: Processes, name: ServiceName, engine: RealEngineName) {
  const service = await loadService(name);
  const programs = await service.programs();
  const found = programs.pop() as Prerequisite;
  const refusal = service.refusal?.(found, engine);
  if (refusal) throw new UsageError(refusal);
  const others = programs.map(installed);
  const launcher = await service.launcher(installed(found), others, processes);
  return { launcher, server: `${launcher.title ?? SERVICES[name].title} ${found.version ?? "of an unknown version"}` };
}

function installed({ path, ...program }: Prerequisite): Installed {
  if (path !== undefined) return { ...program, path };
  const { name, howToGet } = program;
  throw new UsageError(`The real engine needs ${name}, which was not found. ${howToGet} Or use --engine docker.`);
}
