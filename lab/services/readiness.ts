import { OTHER_SERVICES, type OtherService, SERVICES } from "../model/service.js";
import type { Prerequisite } from "../system/programs.js";
import { locateClient } from "./libraries.js";
import { loadService } from "./load.js";

interface ServiceReadiness {
  service: OtherService;
  /** Its servers' programs, and its client package. */
  needs: Prerequisite[];
}

function clientOf(service: OtherService): Prerequisite {
  const name = SERVICES[service].client;
  const path = locateClient(service);
  return { name: `the package ${name}`, ...(path && { path }), howToGet: `Run \`npm install --save-dev ${name}\`.` };
}

export function servicesReadiness(): Promise<ServiceReadiness[]> {
  return Promise.all(
    OTHER_SERVICES.map(async (service) => ({
      service,
      needs: [...(await (await loadService(service)).programs()), clientOf(service)],
    })),
  );
}
