import type { ServiceModule } from "../sessions/observer.js";
import { dialect } from "./dialect.js";
import { ZooKeeperObserver } from "./observer.js";
import { findJava, findZooKeeper } from "./programs.js";
import { launcher } from "./server.js";

export default {
  programs: async () => [await findJava(), findZooKeeper()],
  // For clients, for followers, and for elections.
  portsPerMember: 3,
  launcher,
  dialect,
  observe: (ports) => new ZooKeeperObserver(ports),
} satisfies ServiceModule;
