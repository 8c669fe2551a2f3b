import slotOf from "cluster-key-slot";
import { shardOfSlot } from "../../model/deployment.js";

/** The key is a byte string. */
export const slotOfKey = (key: string): number => slotOf(Buffer.from(key, "latin1"));

/** Which of a Cluster's masters has a key. */
export const shardOfKey = (key: string): number => shardOfSlot(slotOfKey(key));
