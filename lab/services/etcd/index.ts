import type { ServiceModule } from "../contract/service.js";
import { ensembles } from "../sessions/ensemble.js";
import type { MemberConfig } from "../sessions/members.js";
import { etcdDialect } from "./dialect.js";
import { methodAt } from "./methods.js";
import { observeEtcd } from "./observer.js";
import { etcdLauncher, findEtcd } from "./server.js";

export default {
  programs: async () => [await findEtcd()],
  dockerfile: "docker/etcd.Dockerfile",
  launcher: ({ path }) => etcdLauncher(path),
  dialect: etcdDialect,
  requests: {
    commandsIn: ([path = ""]) => [methodAt(path)].flatMap(({ name, kind }) => (kind === "handshake" ? [] : [[name]])),
    identity: ([name = ""]) => name,
  },
  nodes: () => ensembles(2, observeEtcd),
} satisfies ServiceModule<MemberConfig>;
