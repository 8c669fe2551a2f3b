import { Ledger } from "../../../lab/model/ledger.js";
import { isAliveAt } from "../../../lab/model/marks.js";
import { INITIAL_STOCK } from "../../../lab/model/plan.js";
import { duration, listed, shortened } from "../../../lab/model/words.js";
import { faultItems } from "../../../reports/timeline/build.js";
import { readable } from "../../../reports/timeline/messages.js";
import { serverName } from "../../../reports/timeline/model.js";
import { type Recording, withShortIds } from "./recording.js";

export type ServerView = ReturnType<typeof serversAt>[number];
export type KeyView = ServerView["keys"][number];
export type StockView = ReturnType<typeof stockAt>;

export function serversAt({ trial }: Recording, time: number) {
  const faults = faultItems(trial);
  const ledger = new Ledger({ ...trial.history, permits: trial.lock.permits });
  for (const event of trial.history.events) if (event.time <= time) ledger.add(event);
  return Array.from({ length: trial.lock.nodes }, (_, node) => {
    const name = serverName(node, trial.lock.nodes);
    const marks = trial.marks.filter(
      (mark) => mark.node === node && (mark.writes[0] ?? 0) <= time && isAliveAt(mark, time),
    );
    const keys = ledger.keysAt(node, time).map((state) => {
      const value = state.items.map((item) => item.filter(Boolean).join("=")).join(" ") || state.type;
      const isCounter = state.expiresAt === null && /^\d+$/.test(value);
      return {
        name: readable(state.key),
        value: shortened(withShortIds(readable(value)), 30),
        /** Who wrote what it holds. A counter is nobody's. */
        owners: isCounter
          ? ""
          : listed([...new Set(marks.filter(({ key }) => key === state.key).map(({ writer }) => writer))]),
        leftMs: state.expiresAt === null ? null : state.expiresAt - time,
      };
    });
    const troubles = faults
      .filter(({ lane }) => lane.kind === "server" && lane.name === name)
      .filter(({ item }) => ("time" in item ? item.time <= time : item.start <= time && time < item.end))
      .map(({ item }) => item.label.replace(/^server /, ""));
    return { name, troubles, keys: keys.sort((first, second) => first.name.length - second.name.length) };
  });
}

export const leftWords = ({ leftMs }: KeyView): string => (leftMs === null ? "no expiry" : duration(leftMs));

export function stockAt({ holds, trial }: Recording, time: number) {
  const writes = trial.history.events.flatMap((event) =>
    event.type === "write" && event.accepted && event.time <= time ? [event.value] : [],
  );
  const left = writes.at(-1) ?? INITIAL_STOCK;
  // The stock accepts no token below its highest, so that is the last one that it accepted.
  const token = holds.findLast(({ read }) => read?.accepted && read.time <= time)?.enter.token;
  const isOneStock = new Set(holds.map(({ call }) => call.key)).size <= 1;
  return {
    left,
    sales: writes.length,
    /** Sales that the stock has forgotten. */
    lost: isOneStock ? writes.length + left - INITIAL_STOCK : 0,
    highestToken: token?.toString(),
  };
}
