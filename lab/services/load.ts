import { createRequire } from "node:module";
import { UsageError } from "../model/errors.js";
import { type OtherService, SERVICES } from "../model/service.js";
import { packagePath } from "../system/paths.js";
import type { Driver, ServiceModule } from "./sessions/observer.js";

export async function loadService(name: OtherService): Promise<ServiceModule> {
  return (await import(`./${name}/index.js`)).default;
}

export async function loadDriver(name: OtherService): Promise<Driver> {
  const { portsPerMember, dialect, observesWith, observe } = await loadService(name);
  const library = observesWith && loadLibrary(observesWith, name);
  return { portsPerMember, dialect, observe: (ports) => observe(ports, library) };
}

const resolver = createRequire(import.meta.url);

/** An optional package, from beside the lab or from the project that it runs in. */
export function locateLibrary(name: string): string | undefined {
  try {
    return resolver.resolve(name, { paths: [packagePath(), process.cwd()] });
  } catch {
    return undefined;
  }
}

function loadLibrary(name: string, service: OtherService): unknown {
  const path = locateLibrary(name);
  if (path) return resolver(path);
  throw new UsageError(
    `The lab reads ${SERVICES[service].title} through the package ${name}. Install it with "npm install --save-dev ${name}".`,
  );
}
