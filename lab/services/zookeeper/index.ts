import type { ServiceModule } from "../contract/service.js";
import { ensembles } from "../sessions/ensemble.js";
import type { MemberConfig } from "../sessions/members.js";
import { reuse } from "./clearing.js";
import { dialect } from "./dialect.js";
import { ZooKeeperObserver } from "./observer.js";
import { findJava, findZooKeeper } from "./programs.js";
import { requestIn } from "./protocol.js";
import { launcher } from "./server.js";

export default {
  programs: async () => [await findJava(), findZooKeeper()],
  dockerfile: "docker/zookeeper.Dockerfile",
  launcher: ({ path }, [java], processes) => launcher(java?.path ?? "", path, processes),
  dialect,
  requests: {
    commandsIn: ([frame = ""]) =>
      [requestIn(Buffer.from(frame, "latin1").subarray(4))].flatMap(({ kind, args }) =>
        kind === "handshake" ? [] : [args],
      ),
    identity: (args) => args.join("\0"),
  },
  // A port for clients, one for followers, and one for elections.
  nodes: () => ensembles(3, (ports) => new ZooKeeperObserver(ports), reuse),
} satisfies ServiceModule<MemberConfig>;
