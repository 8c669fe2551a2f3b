import { SERVICE_NAMES, SERVICES } from "../../../model/service.js";
import type { Program } from "../programs.js";
import { loadService, locateLibrary, type OtherService } from "./load.js";

export interface ServiceReadiness {
  service: OtherService;
  /** Its servers' programs, and its client package. */
  needs: Program[];
}

function clientOf(service: OtherService): Program {
  const name = SERVICES[service].client;
  const path = locateLibrary(name);
  return { name: `the package ${name}`, ...(path && { path }), howToGet: `Run \`npm install --save-dev ${name}\`.` };
}

export function servicesReadiness(): Promise<ServiceReadiness[]> {
  const services = SERVICE_NAMES.filter((service) => service !== "redis");
  return Promise.all(
    services.map(async (service) => ({
      service,
      needs: [...(await (await loadService(service)).programs()), clientOf(service)],
    })),
  );
}
