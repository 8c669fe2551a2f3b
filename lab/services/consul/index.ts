import type { ServiceModule } from "../sessions/observer.js";
import { consulDialect } from "./dialect.js";
import { ConsulObserver } from "./observer.js";
import { consulLauncher, findConsul } from "./server.js";

export default {
  programs: async () => [await findConsul()],
  portsPerMember: 3,
  launcher: async ([file = ""]) => consulLauncher(file, (await findConsul()).version),
  dialect: consulDialect,
  observe: ([port = 0]) => new ConsulObserver(port),
} satisfies ServiceModule;
