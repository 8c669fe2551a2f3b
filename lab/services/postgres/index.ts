import type { ServiceModule } from "../contract/service.js";
import { loadClient } from "../libraries.js";
import { ensembles } from "../sessions/ensemble.js";
import type { MemberConfig } from "../sessions/members.js";
import { dialect } from "./dialect.js";
import { observeWith } from "./observer.js";
import { launcher, programs } from "./server.js";
import { wordsOf } from "./statements.js";

export default {
  programs,
  dockerfile: "docker/postgres.Dockerfile",
  launcher: ({ path }, _, processes) => launcher(path, processes),
  dialect,
  requests: { commandsIn: ([sql = ""]) => [wordsOf(sql)], identity: (args) => args.join("\0") },
  nodes: () => ensembles(1, observeWith(loadClient("postgres"))),
} satisfies ServiceModule<MemberConfig>;
