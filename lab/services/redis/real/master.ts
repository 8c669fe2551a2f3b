import type { KeyState } from "../../../model/keys.js";
import type { LabClock } from "../../../system/lab-clock.js";
import type { KeyTracker } from "../../contract/endpoint.js";
import type { EffectResult, ServerEffect } from "../../contract/node.js";
import type { RealServer } from "../../contract/server.js";
import { Admin } from "./admin.js";
import { Keyspace } from "./keyspace.js";
import { ENTERING } from "./lasting-errors.js";

/** The process that has a node's keys, and the effects that are the same in every deployment. */
export class Master implements KeyTracker {
  readonly reports = true;
  readonly admin: Admin;
  private readonly keyspace: Keyspace;
  /** While it does not, no command changes one, and the lab cannot look either. */
  private servesKeys = true;
  private recover: (() => Promise<unknown>) | undefined;

  constructor(
    clock: LabClock,
    private readonly server: RealServer,
  ) {
    this.admin = new Admin(server.port);
    this.keyspace = new Keyspace(clock, this.admin);
  }

  get isPrompt(): boolean {
    return this.servesKeys;
  }

  changes(): Promise<KeyState[]> {
    return this.servesKeys ? this.keyspace.changes() : Promise.resolve([]);
  }

  /** Later changes are counted from this look. */
  keys(): Promise<KeyState[]> {
    return this.keyspace.all();
  }

  async apply(effect: ServerEffect): Promise<EffectResult> {
    switch (effect.type) {
      case "flush-scripts":
        await this.admin.call("SCRIPT", "FLUSH");
        return {};
      case "evict":
        await this.admin.configure({ "maxmemory-policy": "volatile-random", maxmemory: 1 });
        // The server evicts all that it can before it runs its next command, which is this one.
        await this.admin.configure({ "maxmemory-policy": "noeviction", maxmemory: 0 });
        return { keys: await this.keys() };
      case "delete":
        await this.keyspace.delete(effect.keys, effect.fields);
        return { keys: await this.keys() };
      case "server-clock":
        // What has run out by the old clock must not come back, nor pass for the next command's doing.
        await this.keys();
        await this.server.jumpClock(effect.byMs);
        return {};
      case "lasting-error":
        if (effect.on) this.recover = await ENTERING[effect.error](this.admin, this.server.port, effect.forMs);
        else await this.recover?.();
        this.servesKeys = !effect.on || (effect.error !== "LOADING" && effect.error !== "CLUSTERDOWN");
        return {};
      default:
        throw new Error(`This deployment has no way to ${effect.type} its master.`);
    }
  }
}
