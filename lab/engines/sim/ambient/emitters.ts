import { EventEmitter } from "node:events";
import { type Actor, running } from "../actor.js";
import { SimSocket } from "../socket.js";

/** Every Redis client is an emitter, which is how the lab comes to know of it. */
export function noteEmitters(): void {
  const init = Reflect.get(EventEmitter, "init");
  Reflect.set(EventEmitter, "init", function (this: Record<string, unknown>, options: unknown) {
    if (!(this instanceof SimSocket)) running.actor?.emitters.push(this);
    init.call(this, options);
  });
}

/**
 * For when its trial is over. V8 takes a client that a getter closes over for alive until the next full collection,
 * and would spend a tenth of the time on copying its options, queues and parser.
 */
export function emptyClientsOf({ emitters }: Actor): void {
  for (const emitter of emitters) {
    const fields = Object.keys(emitter);
    // What holds one of the trial's sockets is the trial's own. Any other emitter may belong to a shared module.
    if (!fields.some((name) => emitter[name] instanceof SimSocket)) continue;
    for (const name of fields) if (typeof emitter[name] === "object") Reflect.set(emitter, name, null);
  }
}
