import type { LastingError } from "../model/fault-kinds.js";
import { durationOf } from "../model/faults.js";
import type { CommandEvent, FaultEvent } from "../model/history.js";
import { duration, fromBytes, listed, shortened } from "../model/words.js";

/** "the server", "server 2", "servers 0 and 3", "every server". */
export function serversIn(nodes: readonly number[], all: number): string {
  if (all === 1) return "the server";
  if (nodes.length === all) return "every server";
  return `server${nodes.length > 1 ? "s" : ""} ${listed(nodes)}`;
}

const STATES: Record<LastingError, string> = {
  READONLY: "refused writes as a replica does",
  LOADING: "restarted and loaded its data",
  OOM: "had no memory left",
  CLUSTERDOWN: "served no keys",
};

/** A fault as a clause in the past tense. */
export function faultClause(
  { fault, nodes, cancelled }: Pick<FaultEvent, "fault" | "nodes" | "cancelled">,
  all: number,
): string {
  const servers = serversIn(nodes, all);
  const lasting = `for ${duration(durationOf(fault))}`;
  const jumped = (byMs: number): string => `jumped ${duration(byMs)} ${byMs < 0 ? "back" : "ahead"}`;
  switch (fault.kind) {
    case "pause":
      return `${fault.client} was paused ${lasting}`;
    case "kill":
      return `${fault.client} was killed`;
    case "client-vanish":
      return `${fault.client}'s host died without closing its connections`;
    case "delay": {
      const messages = `${fault.client}'s ${fault.direction} ${fault.direction === "requests" ? "to" : "from"} ${servers}`;
      return `${messages} were ${fault.ms < durationOf(fault) ? `each ${duration(fault.ms)} late` : "held up"} ${lasting}`;
    }
    case "partition":
      return `${fault.client} was cut off from ${servers} ${lasting}`;
    case "reset":
      return `${fault.client}'s connection to ${servers} was reset${fault.abrupt ? " by a TCP RST" : ""}${fault.forMs ? `, and so were new ones ${lasting}` : ""}`;
    case "error-reply":
      return `${servers} answered one command of ${fault.client}'s with an error`;
    case "script-flush":
      return `the script cache of ${servers} was emptied`;
    case "server-stall":
      return `${servers} stalled ${lasting}`;
    case "server-down":
      return `${servers} ${fault.vanishes ? "vanished, with no word to any client," : "went down"} ${lasting}`;
    case "server-error":
      return `${servers} ${STATES[fault.error]} ${lasting} (${fault.error})`;
    case "work-throws":
      return `${fault.client}'s work threw an error`;
    case "cancel":
      return `${fault.client}'s ${cancelled?.phase ?? "call"} was cancelled`;
    case "replication-lag":
      return `replication from ${servers} ${fault.ms < durationOf(fault) ? `ran ${duration(fault.ms)} behind` : "fell behind"}`;
    case "server-clock-jump":
      return `the clock of ${servers} ${jumped(fault.byMs)}`;
    case "client-clock-jump":
      return `${fault.client}'s clock ${jumped(fault.byMs)}`;
    case "failover":
      return `${servers} failed over to its replica${fault.reachedBy ? `, with ${fault.reachedBy} left on the old master` : ""}`;
    case "restart-empty":
      return `${servers} restarted with no data${fault.forMs ? `, staying down ${lasting}` : ""}`;
    case "eviction":
      return `${servers} ran out of memory and evicted keys`;
    case "force-unlock":
      return `an operator deleted ${fault.client}'s key`;
    case "late-write":
      return `${fault.client}'s write to the stock was held up for ${duration(fault.ms)}`;
    case "hung-holder":
      return `${fault.client}'s work hung for good`;
    case "session-loss":
      return `${fault.client} lost its session`;
    case "leader-loss":
      return "the leader was killed";
    case "member-partition":
      return `the member that ${fault.client} talks to was cut off from the other members ${lasting}`;
  }
}

/** A command as a person would name it: a script by its first key, and not by its text. */
export function commandWords({ args }: Pick<CommandEvent, "args">): string {
  const [name = "", ...rest] = args.map(fromBytes);
  if (/^fcall/i.test(name)) return `the function ${shortened(rest[0] ?? "", 40)}`;
  if (/^eval/i.test(name)) return Number(rest[1]) > 0 ? `a script on ${shortened(rest[2] ?? "", 40)}` : "a script";
  if (/^exec$/i.test(name)) return "a transaction";
  return [name.toUpperCase(), ...rest.slice(0, 1).map((key) => shortened(key, 40))].join(" ");
}

/** A command with its reply. */
export const exchangeWords = (command: Pick<CommandEvent, "args" | "reply">): string =>
  `${commandWords(command)} → ${shortened(command.reply, 200)}`;

/** The same, to follow a client's name in a story. */
export const deedWords = (command: Pick<CommandEvent, "args" | "reply">): string =>
  exchangeWords(command).replace(/^(?=a |the )/, "runs ");
