import { createRequire } from "node:module";
import { UsageError } from "../model/errors.js";
import { SERVICES, type ServiceName } from "../model/service.js";
import { packagePath } from "../system/paths.js";

const resolver = createRequire(import.meta.url);

/** A service's optional client package, from beside the lab or from the project that it runs in. */
export function locateClient(service: ServiceName): string | undefined {
  try {
    return resolver.resolve(SERVICES[service].client, { paths: [packagePath(), process.cwd()] });
  } catch {
    return undefined;
  }
}

export function loadClient<Library>(service: ServiceName): Library {
  const path = locateClient(service);
  if (path) return resolver(path);
  const { title, client } = SERVICES[service];
  throw new UsageError(
    `The lab reads ${title} through the package ${client}. Install it with "npm install --save-dev ${client}".`,
  );
}
