import type { Cost, Damage, Percentiles } from "../model/cost.js";
import { killsClient } from "../model/faults.js";
import { sum } from "../model/numbers.js";
import { INITIAL_STOCK } from "../model/plan.js";
import type { Call, Stay, Trial } from "./trial.js";

const rounded = (value: number): number => Number(value.toPrecision(4));
const ratio = (part: number, whole: number): number | null => (whole > 0 ? rounded(part / whole) : null);

/** By nearest rank, so that each is a time that was really seen. */
function percentiles(values: readonly number[]): Percentiles | null {
  const sorted = values.toSorted((first, second) => first - second);
  const at = (share: number): number => rounded(sorted[Math.ceil(share * sorted.length) - 1] ?? 0);
  return sorted.length > 0 ? { p50: at(0.5), p99: at(0.99) } : null;
}

/** How many keys the plan's clients got, an inner call's included. */
export function grantsIn({ calls }: Trial): number {
  return sum(calls.map(({ entered, began }) => (entered && !began.probe ? 1 + (began.alsoKeys?.length ?? 0) : 0)));
}

/** What a lock cost its clients in one trial. The lab's own probes count only for the time to recover. */
export function costOf(trial: Trial): Cost {
  const calls = trial.calls.filter(({ began }) => !began.probe);
  const stays = trial.stays.filter(({ call }) => !call.began.probe);
  const clients = new Set(calls.map(({ client }) => client));
  const commands = trial.commands.filter(({ client }) => clients.has(client));
  const acquisitions = calls.filter(({ entered }) => entered).length;
  return {
    simulated: trial.history.engine === "sim",
    calls: calls.length,
    acquisitions,
    successRate: ratio(acquisitions, calls.length),
    waitMs: percentiles(stays.map(({ call, start }) => start - call.began.time)),
    holdMs: percentiles(stays.filter(({ exit }) => exit).map(({ start, end }) => end - start)),
    acquisitionsPerSecond: ratio(1000 * acquisitions, spanOf(calls)),
    commandsPerAcquisition: ratio(commands.length, acquisitions),
    commandLatencyMs: percentiles(stays.flatMap((stay) => roundTripOf(stay, trial))),
    recoveryMs: recoveryIn(trial),
    evenness: evennessOf([...trial.callsByClient().values()].filter(([first]) => !first?.began.probe)),
  };
}

const spanOf = (calls: readonly Call[]): number =>
  calls.reduce((last, { end }) => Math.max(last, end), 0) - (calls[0]?.began.time ?? 0);

/** The way out of a call's first command, and the way back of its last before it entered. */
function roundTripOf({ call, client, start }: Stay, trial: Trial): number[] {
  const times = trial.commandsOf(client, { start: call.began.time, end: start }).map(({ time }) => time);
  return times.length > 0 ? [(times[0] ?? 0) - call.began.time + (start - (times.at(-1) ?? 0))] : [];
}

/** From the death of a client that had something on the servers, to the next entry. */
function recoveryIn(trial: Trial): number | null {
  const { faults, crashes, marks, stays } = trial;
  const kills = faults.flatMap(({ fault, start }) =>
    killsClient(fault) ? [{ client: fault.client, time: start }] : [],
  );
  const waits = [...kills, ...crashes].flatMap(({ client, time }) => {
    const held = marks.some(
      (mark) => mark.writer === client && trial.mayBeLock(mark) && (mark.end?.time ?? Infinity) > time,
    );
    const next = stays.find(({ start }) => start > time);
    return held && next ? [next.start - time] : [];
  });
  return waits.length > 0 ? rounded(Math.max(...waits)) : null;
}

/** Jain's index of the rates at which clients got the lock while they wanted it: 1 is even, 1/n is one client alone. */
function evennessOf(callsByClient: readonly Call[][]): number | null {
  const rates = callsByClient.map((calls) => calls.filter(({ entered }) => entered).length / (spanOf(calls) || 1));
  return rates.length > 1 ? ratio(sum(rates) ** 2, rates.length * sum(rates.map((rate) => rate ** 2))) : null;
}

/** What lost updates did to the stock that suffered most. */
export function damageIn({ stays }: Trial): Damage | undefined {
  const sales = stays.flatMap(({ call, write }) => (write?.accepted ? [{ key: call.key, write }] : []));
  const damages = [...new Set(sales.map(({ key }) => key))].map((key): Damage => {
    const writes = sales
      .filter((sale) => sale.key === key)
      .sort((first, second) => first.write.time - second.write.time);
    const left = writes.at(-1)?.write.value ?? INITIAL_STOCK;
    return { inStock: INITIAL_STOCK, sales: writes.length, left, sold: writes.length + left };
  });
  return damages.filter(({ sold, inStock }) => sold > inStock).sort((first, second) => second.sold - first.sold)[0];
}
