import type { ServiceModule } from "../sessions/observer.js";
import { etcdDialect } from "./dialect.js";
import { observeEtcd } from "./observer.js";
import { etcdLauncher, findEtcd } from "./server.js";

export default {
  programs: async () => [await findEtcd()],
  portsPerMember: 2,
  launcher: ([file = "etcd"]) => etcdLauncher(file),
  dialect: etcdDialect,
  observe: observeEtcd,
} satisfies ServiceModule;
