import { createServer, type Server, type Socket } from "node:net";
import { dial, listen, reset, SOCKET_OPTIONS } from "../../../system/sockets.js";

/** What one end of a tunnel asks of the other. `id` names a connection. */
export interface TunnelApi {
  /** Gives a port at this end whose connections come out at `farPort`. */
  listen(farPort: number): Promise<number>;
  /** Connections that it has accepted go on. */
  stopListening(port: number): void;
  dial(id: string, port: number): void;
  write(id: string, bytes: string): void;
  end(id: string): void;
  reset(id: string): void;
}

/** One end of a tunnel that carries TCP connections either way, and keeps a half-close and a reset what they are. */
export class Tunnel {
  private readonly listeners = new Map<number, Server>();
  private readonly sockets = new Map<string, Socket>();
  private accepted = 0;
  private closed = false;

  /** The two ends need different names. */
  constructor(
    private readonly name: string,
    private readonly far: () => Pick<TunnelApi, "dial" | "write" | "end" | "reset">,
  ) {}

  readonly api: TunnelApi = {
    listen: (farPort) => this.listen(farPort),
    stopListening: (port) => {
      this.listeners.get(port)?.close();
      this.listeners.delete(port);
    },
    dial: (id, port) => this.carry(id, dial(port, SOCKET_OPTIONS)),
    write: (id, bytes) => void this.sockets.get(id)?.write(bytes, "latin1"),
    end: (id) => void this.sockets.get(id)?.end(),
    reset: (id) => {
      const socket = this.sockets.get(id);
      if (socket) reset(socket);
    },
  };

  close(): void {
    this.closed = true;
    for (const port of this.listeners.keys()) this.api.stopListening(port);
    for (const socket of this.sockets.values()) socket.destroy();
  }

  private async listen(farPort: number): Promise<number> {
    const listener = createServer(SOCKET_OPTIONS, (socket) => {
      const id = `${this.name}${++this.accepted}`;
      this.far().dial(id, farPort);
      this.carry(id, socket);
    });
    const port = await listen(listener);
    this.listeners.set(port, listener);
    if (this.closed) this.close();
    return port;
  }

  private carry(id: string, socket: Socket): void {
    this.sockets.set(id, socket);
    socket
      .setEncoding("latin1")
      .on("data", (bytes: string) => this.closed || this.far().write(id, bytes))
      .on("end", () => this.closed || this.far().end(id))
      .on("error", () => this.closed || this.far().reset(id))
      .on("close", () => this.sockets.delete(id));
    if (this.closed) socket.destroy();
  }
}
