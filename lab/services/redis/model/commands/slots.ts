import { getKeyIndexes } from "@ioredis/commands";
import { slotOfKey } from "../../shards.js";
import type { ClusterView } from "../contract.js";
import type { Invocation } from "./command.js";

/** Whether a master of a Cluster serves some calls. Calls with no key have no slot. */
export type SlotRoute =
  | { kind: "here"; slot: number | undefined }
  | { kind: "moved"; slot: number; owner: string }
  | { kind: "cross-slot" | "down" };

export const CLUSTER_DOWN = "CLUSTERDOWN The cluster is down";

const SHARD_COMMANDS = ["spublish", "ssubscribe"];

function keysOf({ command, args }: Invocation): string[] {
  if (command.keys !== undefined) return command.keys(args);
  const [name = ""] = command.name.split("|");
  return getKeyIndexes(name, args.slice(1)).flatMap((index) => args[index + 1] ?? []);
}

export function route(calls: readonly Invocation[], cluster: ClusterView, isDown: boolean): SlotRoute {
  const [slot, ...others] = new Set(calls.flatMap(keysOf).map(slotOfKey));
  if (slot === undefined) return { kind: "here", slot };
  if (others.length > 0) return { kind: "cross-slot" };
  if (isDown && !calls.some(({ command }) => SHARD_COMMANDS.includes(command.name))) return { kind: "down" };
  const owner = cluster.ownerOf(slot);
  return owner === undefined ? { kind: "here", slot } : { kind: "moved", slot, owner };
}

export function errorOf(found: Exclude<SlotRoute, { kind: "here" }>): string {
  if (found.kind === "moved") return `MOVED ${found.slot} ${found.owner}`;
  return found.kind === "down" ? CLUSTER_DOWN : "CROSSSLOT Keys in request don't hash to the same slot";
}
