import { OTHER_SERVICES, type OtherService, SERVICES } from "../model/service.js";
import type { Prerequisite } from "../system/programs.js";
import { locateClient } from "./libraries.js";
import { loadService } from "./load.js";

function clientOf(service: OtherService): Prerequisite {
  const name = SERVICES[service].client;
  const path = locateClient(service);
  return { name: `the package ${name}`, ...(path && { path }), howToGet: `Run \`npm install --save-dev ${name}\`.` };
}

/** What each needs: its servers' programs, and its client package. */
export function servicesReadiness() {
  return Promise.all(
    OTHER_SERVICES.map(async (service) => ({
      service,
      needs: [...(await (await loadService(service)).programs()), clientOf(service)],
    })),
  );
}
