import { createServer, type Server } from "node:net";
import { listen } from "../../../../system/sockets.js";

/** Of all processes together, so that a long run has ports left. A client that still dials has done so long before. */
const MOST_HELD = 4000;

/** The oldest first. */
const held = new Map<Server, HeldPorts>();

function free(listener: Server): void {
  listener.close();
  held.delete(listener);
}

/** Keeps ports from being used again, and tells when one is dialled. */
export class HeldPorts {
  constructor(private readonly onDial: () => void) {}

  /** Rejects if something else has taken the port. */
  async hold(port: number): Promise<void> {
    const listener = createServer((socket) => {
      socket.destroy();
      this.onDial();
    }).unref();
    held.set(listener, this);
    const [oldest] = held.keys();
    if (oldest && held.size > MOST_HELD) free(oldest);
    await listen(listener, port);
  }

  release(): void {
    for (const [listener, holder] of held) if (holder === this) free(listener);
  }
}
