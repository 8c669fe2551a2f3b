import type { ServiceModule } from "../contract/service.js";
import { ensembles, type MemberConfig } from "../sessions/ensemble.js";
import { etcdDialect } from "./dialect.js";
import { observeEtcd } from "./observer.js";
import { etcdLauncher, findEtcd } from "./server.js";

export default {
  programs: async () => [await findEtcd()],
  dockerfile: "docker/etcd.Dockerfile",
  launcher: ({ path }) => etcdLauncher(path),
  dialect: etcdDialect,
  nodes: () => ensembles(2, observeEtcd),
} satisfies ServiceModule<MemberConfig>;
