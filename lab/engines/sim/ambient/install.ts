import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { dialOf, guardDials, serverIndexOf } from "../../../sandbox/dial-guard.js";
import { running } from "../actor.js";
import { SimSocket } from "../socket.js";
import { keepContext, patchAsyncContext } from "./async-context.js";
import { patchClocks } from "./clocks.js";
import { noteEmitters } from "./emitters.js";
import { patchFiles } from "./files.js";
import { patch } from "./patch.js";
import { patchEventStamps, patchPerformanceEntries } from "./performance.js";
import { patchProcess } from "./process.js";
import { patchRandomness } from "./randomness.js";
import { installShortcuts } from "./shortcuts.js";
import { skipStackTraces } from "./stacks.js";
import { patchTimers } from "./timers.js";
import { patchUnsupported } from "./unsupported.js";

function patchNetwork(): void {
  guardDials({
    servers: () => running.actor?.world.servers ?? [],
    refused: (message) => running.actor?.world.fail({ kind: "lock-file", message }),
    allowed() {
      const message = "The lock builds its own net.Socket, which the simulator cannot stand in for. Use --engine real.";
      running.actor?.world.fail({ kind: "unsupported", message });
      throw new Error(message);
    },
  });
  Reflect.set(SimSocket.prototype, Symbol.asyncDispose, async function (this: SimSocket) {
    if (!this.destroyed) await new Promise((closed) => this.destroy().once("close", closed));
  });
  const { connect } = net;
  for (const name of ["connect", "createConnection"]) {
    patch(net, name, (actor, ...args: unknown[]) => {
      const server = serverIndexOf(dialOf(args), actor.world.servers);
      // The guard refuses it, and says why.
      if (server < 0) return Reflect.apply(connect, net, args);
      const socket = actor.world.dial(actor, server);
      keepContext(actor, socket);
      const onConnect = args.at(-1);
      return typeof onConnect === "function" ? socket.once("connect", () => onConnect()) : socket;
    });
  }
}

/** Turns this process into the simulator's. It cannot be undone, and must come before any lock's code is loaded. */
export function installAmbient(): void {
  patchTimers();
  patchClocks();
  patchPerformanceEntries();
  patchEventStamps();
  patchRandomness();
  patchProcess();
  patchFiles();
  patchAsyncContext();
  patchUnsupported();
  patchNetwork();
  syncBuiltinESMExports();
  skipStackTraces();
  installShortcuts();
  noteEmitters();
}
