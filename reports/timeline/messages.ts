import type { CommandEvent } from "../../lab/model/history.js";
import { fromBytes, shortened } from "../../lab/model/words.js";
import type { Trial } from "../../lab/trial/trial.js";
import { type Message, serverName } from "./model.js";

/** Decoding is slow, and most text needs none. */
export const readable = (bytes: string): string => (/[\x80-\xff]/.test(bytes) ? fromBytes(bytes) : bytes);

export function commandLine({ args: [name = "", ...rest] }: CommandEvent): string {
  const words = rest.slice(0, 12).map((word) => shortened(readable(word).replace(/\s+/g, " ").trim(), 48));
  return [shortened(name.toUpperCase(), 48), ...words, ...(rest.length > 12 ? ["…"] : [])].join(" ");
}

/** A client's polls of one server are one message, until it changes something there or a fault fires. */
export function messagesOf({ history, lock }: Trial): Message[] {
  const messages: Message[] = [];
  const pollsByLink = new Map<string, Map<string, Message>>();
  for (const event of history.events) {
    if (event.type === "fault" || event.type === "heal") pollsByLink.clear();
    if (event.type !== "command") continue;
    const { time, client, node, reply } = event;
    const link = `${node} ${client}`;
    const polls = pollsByLink.get(link) ?? new Map<string, Message>();
    pollsByLink.set(link, polls);
    const changed = event.changes.length > 0;
    const site = history.trace?.events[event.request ?? -1]?.site;
    const likeness = changed ? undefined : `${site} ${event.args[0]} ${event.args[1]} ${reply}`;
    const earlier = likeness === undefined ? undefined : polls.get(likeness);
    if (earlier) {
      earlier.repeats = { count: (earlier.repeats?.count ?? 1) + 1, until: time };
      continue;
    }
    const server = serverName(node, lock.nodes);
    const message = {
      time,
      client,
      server,
      command: commandLine(event),
      reply: shortened(readable(reply), 80),
      changed,
      source: history.trace?.sites[site ?? -1]?.source,
    };
    messages.push(message);
    if (likeness === undefined) polls.clear();
    else polls.set(likeness, message);
  }
  return messages;
}
