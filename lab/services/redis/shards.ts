import slotOf from "cluster-key-slot";
import { shardOfSlot } from "../../model/deployment.js";

/** Which of a Cluster's masters has a key, given as a byte string. */
export const shardOfKey = (key: string): number => shardOfSlot(slotOf(Buffer.from(key, "latin1")));
