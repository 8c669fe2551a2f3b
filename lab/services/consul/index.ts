import type { ServiceModule } from "../contract/service.js";
import { ensembles } from "../sessions/ensemble.js";
import type { MemberConfig } from "../sessions/members.js";
import { consulDialect } from "./dialect.js";
import { ConsulObserver } from "./observer.js";
import { consulLauncher, findConsul } from "./server.js";
import { meaningOf } from "./words.js";

export default {
  programs: async () => [await findConsul()],
  dockerfile: "docker/consul.Dockerfile",
  launcher: ({ path, version }) => consulLauncher(path, version),
  dialect: consulDialect,
  requests: {
    commandsIn: ([method = "", url = ""]) => [meaningOf({ method, url, body: Buffer.alloc(0) }).args],
    // The rest of these is in the body, or is what the lab added.
    identity: (args) => (/^(TXN|CREATE-SESSION)$/.test(args[0] ?? "") ? args.slice(0, 1) : args).join("\0"),
  },
  nodes: () => ensembles(3, ([port = 0]) => new ConsulObserver(port)),
} satisfies ServiceModule<MemberConfig>;
