// Servers tell of each other by ports that lead round the lab. These functions put other ports in their place, and leave
// alone whatever may be a user's own data. The host is always loopback, since no server listens anywhere else.

import { LOOPBACK } from "../../../system/sockets.js";
import { isError, itemsOf, type Reply } from "../resp.js";

/** What to say in place of a server's port. Nothing if no client may reach it. */
export type PortMap = (port: number) => number | undefined;

/** Nothing can listen on port 0. */
const NOWHERE = 0;

const HOST = LOOPBACK.replaceAll(".", "\\.");
/** A Cluster's node adds the port of its bus. */
const ANY_ADDRESS = new RegExp(`(${HOST}(?:[:, ]|,port=| port )|\\b(?:tcp|master)_port:)(\\d+)(@\\d+)?`, "g");
/** The rest of a line about a client has names that the user chose. */
const LOCAL_ADDRESS = new RegExp(`( laddr=${HOST}:)(\\d+)`, "g");
const REDIRECTION = new RegExp(`\\b((?:MOVED \\d+|ASK \\d+|REDIRECT) ${HOST}:)(\\d+)`, "g");
const PORT_FIELD = /(^|-)port$/;

const TELLS_OF_SERVERS = /^((info|role|sentinel) |cluster (slots|shards|nodes|replicas|slaves)$|config get$)/;
const TELLS_OF_CLIENTS = /^client (info|list)$/;
/** Where Sentinels tell each other of themselves, on the servers that they watch. */
const HELLO_CHANNEL = "__sentinel__:hello";

/** The same reply, and not a copy, if no item changes. */
function withItems(reply: Reply, change: (item: Reply, index: number, items: Reply[]) => Reply): Reply {
  const before = itemsOf(reply);
  const items = before.map(change);
  if (items.every((item, index) => item === before[index])) return reply;
  return typeof reply === "object" && reply !== null && "items" in reply ? { ...reply, items } : items;
}

function inText(reply: Reply, address: RegExp, ports: PortMap): Reply {
  const replaced = (text: string): string =>
    text.replace(address, (_, before, port, bus) => {
      const own = ports(Number(port)) ?? NOWHERE;
      return `${before}${own}${typeof bus === "string" ? `@${NOWHERE}` : ""}`;
    });
  if (typeof reply === "string") return replaced(reply);
  const isVerbatim = typeof reply === "object" && reply !== null && "kind" in reply && reply.kind === "verbatim";
  return isVerbatim ? { kind: "verbatim", text: replaced(reply.text) } : reply;
}

/** A port is in a text, or is an item that follows its host or its field's name. */
function inTopology(reply: Reply, ports: PortMap): Reply {
  return withItems(inText(reply, ANY_ADDRESS, ports), (item, index, items) => {
    const before = items[index - 1];
    const isPort = typeof before === "string" && (before === LOOPBACK || PORT_FIELD.test(before));
    if (isPort && typeof item === "number") return ports(item) ?? NOWHERE;
    if (isPort && typeof item === "string" && /^\d+$/.test(item)) return String(ports(Number(item)) ?? NOWHERE);
    return inTopology(item, ports);
  });
}

/** A script can make up an error, so one that names no server of the lab's stays as it is. */
function inErrors(reply: Reply, ports: PortMap): Reply {
  if (!isError(reply)) return withItems(reply, (item) => inErrors(item, ports));
  const text = reply.text.replace(REDIRECTION, (_, before, port) => `${before}${ports(Number(port)) ?? port}`);
  return text === reply.text ? reply : { kind: "error", text };
}

/** `queued` has the commands of the transaction that an EXEC ends. */
export function readdressReply(reply: Reply, args: string[], ports: PortMap, queued: string[][] = []): Reply {
  if (isError(reply)) return inErrors(reply, ports);
  const command = `${args[0]} ${args[1] ?? ""}`.toLowerCase();
  if (command === "exec ") return withItems(reply, (item, index) => readdressReply(item, queued[index] ?? [], ports));
  if (TELLS_OF_SERVERS.test(command)) return inTopology(reply, ports);
  return TELLS_OF_CLIENTS.test(command) ? inText(reply, LOCAL_ADDRESS, ports) : inErrors(reply, ports);
}

/** A Sentinel publishes only its own events. Any other server's messages are the user's, but for the Sentinels' hellos. */
export function readdressMessage(message: Reply, isFromSentinel: boolean, ports: PortMap): Reply {
  const items = itemsOf(message);
  const isMessage = items[0] === "message" || items[0] === "pmessage";
  if (!isMessage || !(isFromSentinel || items.at(-2) === HELLO_CHANNEL)) return message;
  return withItems(message, (item, index) => (index === items.length - 1 ? inText(item, ANY_ADDRESS, ports) : item));
}
