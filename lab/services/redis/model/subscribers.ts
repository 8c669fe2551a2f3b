import type { RedisClient } from "./client.js";
import { matchesGlob } from "./glob.js";

/** The clients that listen to any channel or pattern. Both kinds of publishing answer how many messages went out. */
export class Subscribers extends Set<RedisClient> {
  publish(channel: string, message: string): number {
    let deliveries = 0;
    for (const client of this) {
      if (client.channels.has(channel)) {
        client.push(["message", channel, message]);
        deliveries++;
      }
      for (const pattern of client.patterns) {
        if (!matchesGlob(pattern, channel)) continue;
        client.push(["pmessage", pattern, channel, message]);
        deliveries++;
      }
    }
    return deliveries;
  }

  publishToShard(channel: string, message: string): number {
    const listeners = [...this].filter(({ shardChannels }) => shardChannels.has(channel));
    for (const client of listeners) client.push(["smessage", channel, message]);
    return listeners.length;
  }
}
