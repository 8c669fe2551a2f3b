import type { PortForwarding } from "../../../services/contract/host.js";
import type { StartServer } from "../../../services/contract/server.js";
import type { Toxiproxy } from "./toxiproxy.js";

/** Where the servers and Toxiproxy run. It is all that `real` and `docker` differ in. */
export interface Site {
  /** The servers' name and version, such as "Valkey 9.1.0". */
  server: string;
  startServer: StartServer;
  toxiproxy: Toxiproxy;
  forwarding: PortForwarding;
  /** Without it, a client whose clock jumps shifts its own `Date`. */
  clientsLibfaketime: string | undefined;
  /** Tells of each stall that the lab's own pulse cannot see, as it ends. Returns a function that stops that. */
  onStall(listener: (ms: number) => void): () => void;
  close(): Promise<void>;
}
