import { createHook } from "node:async_hooks";
import type { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Traffic } from "../../links/link.js";

/** Kinds of async resource that could act in a later trial, and that cannot be ended from outside. */
const LASTING = /SERVERWRAP|WORKER|MESSAGEPORT|FSEVENTWRAP|STATWATCHER|SIGNALWRAP/;
const SWEEPS = 5;
/** A socket that stays silent for this long has no handshake to make. */
const SILENCE_MS = 100;

/** State of the whole process, where a lock may keep a client or a handler. */
function sharedState(): string {
  const listeners = process.eventNames().map((name) => `${String(name)} ${process.listenerCount(name)}`);
  return [...Reflect.ownKeys(globalThis).map(String), ...listeners].join();
}

/** What a lock leaves in its process during one trial. */
export class Footprint {
  private readonly sockets = new Map<Socket, number>();
  private readonly timers = new Set<NodeJS.Timeout>();
  private readonly env = { ...process.env };
  private readonly stateBefore = sharedState();
  private immediates = 0;
  private lasting = false;
  private readonly hook = createHook({
    init: (_id, type, _cause, resource) => {
      if (type === "Timeout") this.timers.add(resource as NodeJS.Timeout);
      else if (type === "Immediate") this.immediates++;
      else if (type !== "PROMISE" && LASTING.test(type)) this.lasting = true;
    },
  }).enable();

  dialled(socket: Socket): void {
    this.sockets.set(socket, performance.now());
  }

  /** Counted once the lock has had its turn to act on what it read. */
  async traffic(ports: number[]): Promise<Traffic[]> {
    await nextTurn();
    const open = [...this.sockets].filter(([socket]) => !socket.destroyed);
    const dialling = open.some(
      ([socket, since]) => socket.connecting || (socket.bytesWritten === 0 && performance.now() - since < SILENCE_MS),
    );
    return ports.map((port) => {
      const sockets = open.map(([socket]) => socket).filter((socket) => socket.remotePort === port);
      const sent = sockets.reduce((sum, socket) => sum + socket.bytesWritten, 0);
      return { dialling, sent, received: sockets.reduce((sum, socket) => sum + socket.bytesRead, 0) };
    });
  }

  /** Says whether nothing of the lock's is left that could run again. */
  async erase(): Promise<boolean> {
    let quiet = false;
    // A closed socket sets a timer to reconnect, so one sweep is not enough.
    for (let sweep = 0; sweep < SWEEPS && !quiet; sweep++) quiet = await this.sweep();
    this.hook.disable();
    for (const name of Object.keys(process.env)) if (!(name in this.env)) delete process.env[name];
    for (const [name, value] of Object.entries(this.env)) if (process.env[name] !== value) process.env[name] = value;
    return quiet && !this.lasting && sharedState() === this.stateBefore;
  }

  private async sweep(): Promise<boolean> {
    for (const socket of this.sockets.keys()) socket.destroy();
    for (const timer of this.timers) clearTimeout(timer);
    this.sockets.clear();
    this.timers.clear();
    this.immediates = 0;
    const turns = 3;
    for (let turn = 0; turn < turns; turn++) await nextTurn();
    return this.sockets.size + this.timers.size === 0 && this.immediates === turns;
  }
}
