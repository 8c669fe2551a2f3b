import type { ServiceName } from "../model/service.js";
import type { ServiceModule } from "./contract/service.js";

/** For the Docker agent, esbuild reads this path as a pattern and bundles every service. */
export async function loadService(name: ServiceName): Promise<ServiceModule> {
  return (await import(`./${name}/index.js`)).default;
}
