import type { ServiceModule } from "../sessions/observer.js";
import { dialect } from "./dialect.js";
import { observe } from "./observer.js";
import { launcher, programs } from "./server.js";

export default { programs, portsPerMember: 1, launcher, dialect, observesWith: "pg", observe } satisfies ServiceModule;
