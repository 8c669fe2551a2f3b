import { createRequire } from "node:module";
import { UsageError } from "../../../model/errors.js";
import { SERVICES, type ServiceName } from "../../../model/service.js";
import { packagePath } from "../../paths.js";
import type { Driver, ServiceModule } from "./contract.js";

export type OtherService = Exclude<ServiceName, "redis">;

export async function loadService(name: OtherService): Promise<ServiceModule> {
  return (await import(`./${name}/index.js`)).default;
}

export async function loadDriver(name: OtherService): Promise<Driver> {
  const { portsPerMember, dialect, observesWith, observe } = await loadService(name);
  const library = observesWith && loadLibrary(observesWith, name);
  return { portsPerMember, dialect, observe: (ports) => observe(ports, library) };
}

/** An optional package, from beside the lab or from the project that it runs in. */
function loadLibrary(name: string, service: OtherService): unknown {
  const require = createRequire(import.meta.url);
  let path: string;
  try {
    path = require.resolve(name, { paths: [packagePath(), process.cwd()] });
  } catch {
    throw new UsageError(
      `The lab reads ${SERVICES[service].title} through the package ${name}. Install it with "npm install --save-dev ${name}".`,
    );
  }
  return require(path);
}
