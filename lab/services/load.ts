import type { ServiceName } from "../model/service.js";
import type { ServiceModule } from "./contract/service.js";

/** Each is loaded only when a run needs it. */
const MODULES: Record<ServiceName, () => Promise<{ default: ServiceModule }>> = {
  redis: () => import("./redis/index.js"),
  etcd: () => import("./etcd/index.js"),
  zookeeper: () => import("./zookeeper/index.js"),
  consul: () => import("./consul/index.js"),
  postgres: () => import("./postgres/index.js"),
};

export const loadService = async (name: ServiceName): Promise<ServiceModule> => (await MODULES[name]()).default;
