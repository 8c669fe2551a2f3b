import type { CommandEvent } from "../../../lab/model/history.js";
import { range } from "../../../lab/model/numbers.js";
import type { FaultSpan } from "../../../lab/trial/trial.js";
import { covers } from "./clients.js";
import { leftAt, type Recording } from "./recording.js";

/** What is on the line from a client to a server or the stock. */
export interface TrafficView {
  to: number | "stock";
  /** A `request` or a `reply` is in flight. An `exchange` is just over. A `blocked` line has nothing known on it. */
  state: "request" | "reply" | "exchange" | "blocked";
  words: string;
  /** When it was last used, which decides whose words a client shows. */
  time: number;
  command?: CommandEvent;
}

/** An exchange takes under a millisecond, so it is left in view for this share of the TTL. */
const LINGER = 0.04;

const holdsUp = ({ fault }: FaultSpan, direction: "requests" | "replies"): boolean =>
  fault.kind === "partition" || (fault.kind === "delay" && fault.direction === direction);

/** A history has when a command ran. When it was sent is known only where something else gives that away. */
function sentAt(command: CommandEvent, previous: number, faults: FaultSpan[], { trial, holds }: Recording): number {
  const { client, time } = command;
  const { roundTripMs } = trial.history;
  const phases = [
    ...trial.calls.filter((call) => call.client === client).map(({ began }) => began.time),
    ...holds.filter((hold) => hold.client === client).map(leftAt),
  ];
  const phase = Math.max(...phases.filter((start) => start >= previous && start <= time));
  const hindrance = faults.find(
    (span) => holdsUp(span, "requests") && span.start <= time && time <= span.end + roundTripMs,
  );
  if (!hindrance) return time - phase <= roundTripMs ? phase : time;
  const { when } = hindrance.fault;
  const isCaught = when.on === "command" && when.moment === "before" && when.client === client && !when.plusMs;
  if (phase > -Infinity) return phase;
  return isCaught && previous <= hindrance.start ? hindrance.start : time;
}

function serverTraffic(client: string, node: number, recording: Recording, time: number): TrafficView | undefined {
  const { trial } = recording;
  const faults = trial.faults.filter(
    ({ fault, nodes }) => "client" in fault && fault.client === client && nodes.includes(node),
  );
  const commands = recording.commands.filter((command) => command.client === client && command.node === node);
  const last = commands.findLast((command) => command.time <= time);
  const next = commands.find((command) => command.time > time);
  const wire = (state: TrafficView["state"], command: CommandEvent, words: string, since = command.time) => ({
    to: node,
    state,
    words,
    command,
    time: since,
  });
  if (last) {
    const slow = faults.find((span) => holdsUp(span, "replies") && covers(span, last.time) && covers(span, time));
    const isLate = slow && (slow.fault.kind !== "delay" || time < last.time + slow.fault.ms);
    if (isLate) return wire("reply", last, `${recording.replyTo(last)} is held up`);
  }
  const hindrance = faults.find((span) => covers(span, time));
  const sent = next ? sentAt(next, last?.time ?? -Infinity, faults, recording) : Infinity;
  if (next && sent <= time)
    return wire("request", next, `${recording.wordsFor(next)}${hindrance ? " is held up" : ""}`, sent);
  if (last && time - last.time <= LINGER * trial.ttlMs)
    return wire("exchange", last, `${recording.wordsFor(last)} → ${recording.replyTo(last)}`);
  return hindrance && { to: node, state: "blocked", words: hindrance.fault.kind, time: -Infinity };
}

function stockTraffic(client: string, { trial }: Recording, time: number): TrafficView | undefined {
  const last = trial.history.events.findLast(
    (event) => (event.type === "read" || event.type === "write") && event.client === client && event.time <= time,
  );
  if (!last || !("accepted" in last) || time - last.time > LINGER * trial.ttlMs) return undefined;
  const words = last.accepted ? `${last.type}s ${last.value}` : `${last.type} refused`;
  return { to: "stock", state: "exchange", words, time: last.time };
}

/** A client's lines that are in use, the latest last. */
export function trafficAt(client: string, recording: Recording, time: number): TrafficView[] {
  const toServers = range(recording.trial.lock.nodes).map((node) => serverTraffic(client, node, recording, time));
  const wires = [...toServers, stockTraffic(client, recording, time)]
    .filter((wire) => wire !== undefined)
    .sort((first, second) => first.time - second.time);
  // Of what is over, only the last is shown: the exchange with the servers, or that with the stock.
  const isWithStock = wires.at(-1)?.to === "stock";
  return wires.filter(({ state, to }) => state !== "exchange" || (to === "stock") === isWithStock);
}
