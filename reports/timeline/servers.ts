import { commandWords } from "../../lab/explain/fault-words.js";
import { isLock, type Mark } from "../../lab/model/marks.js";
import { duration, shortened } from "../../lab/model/words.js";
import type { Hold } from "../../lab/trial/claims.js";
import type { Trial } from "../../lab/trial/trial.js";
import { readable } from "./messages.js";
import { type Bar, type Moment, type Placed, serverName } from "./model.js";

export const onServer = <Item>(node: number, { lock }: Trial, item: Item): Placed<Item> => ({
  lane: { kind: "server", name: serverName(node, lock.nodes) },
  item,
});

/** How a mark went, unless its writer removed it. */
function lossOf({ end, writer }: Mark): Moment[] {
  if (!end) return [];
  const loss = (label: string, how: string): Moment[] => [
    { kind: "loss", time: end.time, label, detail: `${writer}'s lease ${how}` },
  ];
  if (end.by === "expiry") return loss("expires", "expires");
  if (end.by === "fault") return loss("lost", "is lost to a fault");
  const { client } = end.command;
  return client === writer
    ? []
    : loss(`removed by ${client}`, `is removed by ${client}, with ${commandWords(end.command)}`);
}

export function markItems(trial: Trial, holds: readonly Hold[]): Placed<Bar | Moment>[] {
  const granted = new Set(holds.flatMap(({ grant }) => grant.marks));
  // Beside a lock that is recognised, a key with no expiry is a counter or a record.
  const holders = new Set(trial.marks.filter(isLock).map(({ writer }) => writer));
  const shown = trial.marks.filter((mark) => isLock(mark) || mark.lease || !holders.has(mark.writer));
  return shown.flatMap((mark) => {
    const { node, writer, lease, writes, end } = mark;
    const key = shortened(readable(mark.key), 60);
    const bar: Bar = {
      kind: granted.has(mark) ? "lease" : "key",
      start: writes[0] ?? 0,
      end: end?.time ?? trial.history.endTime,
      label: granted.has(mark) ? `${writer}'s lease` : `${writer}: ${key}${lease ? "" : ", no expiry"}`,
      detail: `${key}, written by ${writer} with ${lease && lease.ms < Infinity ? `a TTL of ${duration(lease.ms)}` : "no expiry"}`,
    };
    return [bar, ...(granted.has(mark) ? lossOf(mark) : [])].map((item) => onServer(node, trial, item));
  });
}
