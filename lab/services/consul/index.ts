import type { ServiceModule } from "../contract/service.js";
import { ensembles, type MemberConfig } from "../sessions/ensemble.js";
import { consulDialect } from "./dialect.js";
import { ConsulObserver } from "./observer.js";
import { consulLauncher, findConsul } from "./server.js";

export default {
  programs: async () => [await findConsul()],
  dockerfile: "docker/consul.Dockerfile",
  launcher: ({ path, version }) => consulLauncher(path, version),
  dialect: consulDialect,
  nodes: () => ensembles(3, ([port = 0]) => new ConsulObserver(port)),
} satisfies ServiceModule<MemberConfig>;
