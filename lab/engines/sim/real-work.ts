import { AsyncResource, createHook } from "node:async_hooks";
import { isLoadingAddon } from "../../sandbox/addons.js";
import { running } from "./actor.js";
import { giveUp } from "./ambient/unsupported.js";

/** The last two are the handles of a directory, which is read at once, and of a child process, which never starts. */
const HARMLESS = new Set(["PROMISE", "TickObject", "Timeout", "Immediate", "DIRHANDLE", "PROCESSWRAP"]);

/** Until `stop`, ends a trial whose lock waits for real I/O, and tells of the work that a native addon starts. */
export function watchRealWork(onAddonWork: (isConnected: boolean) => void): { stop(): void } {
  const hook = createHook({
    init(_id, type, _cause, resource) {
      const { actor } = running;
      if (!actor || HARMLESS.has(type) || resource instanceof AsyncResource || isLoadingAddon()) return;
      // Node's own resources have names in capitals.
      if (/^[A-Z0-9_]+$/.test(type)) giveUp(actor, `waits for real I/O (${type})`);
      else onAddonWork(actor.isConnected);
    },
  }).enable();
  return { stop: () => void hook.disable() };
}
