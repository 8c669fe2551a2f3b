import { createServer, type Server } from "node:net";
import { listen } from "../../../../system/sockets.js";

/** Keeps ports from being used again, and tells when one is dialled or cannot be kept. */
export class HeldPorts {
  private readonly listeners: Server[] = [];

  constructor(private readonly onDanger: () => void) {}

  hold(ports: readonly number[]): void {
    for (const port of ports) {
      const listener = createServer((socket) => {
        socket.destroy();
        this.onDanger();
      }).unref();
      this.listeners.push(listener);
      listen(listener, port).catch(this.onDanger);
    }
  }

  release(): void {
    for (const listener of this.listeners.splice(0)) listener.close();
  }
}
