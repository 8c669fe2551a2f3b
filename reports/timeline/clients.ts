import { entriesOverPermits } from "../../lab/checks/overlap.js";
import { nameOf } from "../../lab/explain/holder-names.js";
import type { Overlap } from "../../lab/model/excerpt.js";
import { count, duration, shortened } from "../../lab/model/words.js";
import type { Hold } from "../../lab/trial/claims.js";
import { overlapSpans } from "../../lab/trial/overlap-spans.js";
import type { Trial } from "../../lab/trial/trial.js";
import type { Bar, Moment, Placed } from "./model.js";

export const onClient = <Item>(name: string, item: Item): Placed<Item> => ({ lane: { kind: "client", name }, item });

/** A refused call and the tries that follow it are one wait. */
export function waitBars({ calls, stays, ttlMs }: Trial): Placed<Bar>[] {
  const entries = new Map(stays.map(({ call, start }) => [call, start]));
  const waits: { client: string; key: string; start: number; end: number; tries: number; entered: boolean }[] = [];
  const latest = new Map<string, (typeof waits)[number]>();
  for (const call of calls) {
    const { client, key, entered, began } = call;
    if (entered && !entries.has(call)) continue;
    const end = entries.get(call) ?? call.end;
    const last = latest.get(client);
    if (last && !last.entered && last.key === key && began.time >= last.end && began.time - last.end < ttlMs / 4) {
      Object.assign(last, { end, entered, tries: last.tries + 1 });
    } else {
      const wait = { client, key, start: began.time, end, tries: 1, entered };
      waits.push(wait);
      latest.set(client, wait);
    }
  }
  return waits
    .filter(({ start, end }) => end > start)
    .map(({ client, key, start, end, tries, entered }) => {
      const outcome = `${tries > 1 ? ` in ${count(tries, "call")}` : ""}, and ${entered ? "gets" : "does not get"} it`;
      const detail = `${client} asks for ${key}${outcome}`;
      return onClient(client, { kind: "wait", start, end, label: entered ? "waits" : "waits in vain", detail });
    });
}

/** Numbering a client's calls as the story does takes a pass over them all, so a long history goes without. */
const MAX_NUMBERED_HOLDS = 300;

export const insideBars = (trial: Trial, holds: readonly Hold[]): Placed<Bar>[] =>
  holds.map((hold) => {
    const { client, call, start, end, enter } = hold;
    const name = holds.length > MAX_NUMBERED_HOLDS ? client : nameOf(hold, trial);
    const withToken = enter.token === undefined ? "" : `, token ${enter.token}`;
    const label = `${name === client ? "" : `${name} `}inside${withToken}`;
    const detail = `${name} is inside the critical section of ${call.key}${withToken}`;
    return onClient(client, { kind: "inside", start, end, label, detail });
  });

export function workMoments(holds: readonly Hold[]): Placed<Moment>[] {
  return holds.flatMap(({ client, read, write, looks }) => {
    const moments = [read, write].flatMap((event): Moment[] => {
      if (!event) return [];
      const { type, time, value, accepted } = event;
      return accepted
        ? [{ kind: type, time, label: `${type}s ${value}`, detail: `${client} ${type}s the stock: ${value}` }]
        : [{ kind: "refused", time, label: `${type} refused`, detail: `The stock refuses ${client}'s ${type}` }];
    });
    const warning = looks.find(({ good }) => !good);
    const detail = `${client}'s lock tells it that the lease is lost`;
    if (warning) moments.push({ kind: "warned", time: warning.time, label: "told of the loss", detail });
    return moments.map((moment) => onClient(client, moment));
  });
}

export const crashMoments = ({ crashes }: Trial): Placed<Moment>[] =>
  crashes.map(({ client, time, message }) =>
    onClient(client, { kind: "strike", time, label: "crash", detail: `${client} crashes: ${shortened(message, 200)}` }),
  );

export const stallBars = ({ stalls }: Trial): Placed<Bar>[] =>
  stalls.flatMap(({ client, start, end }) => {
    if (client === undefined) return [];
    const detail = `The machine did not run ${client} for ${duration(end - start)}`;
    return [onClient<Bar>(client, { kind: "pause", start, end, label: "stalled", detail })];
  });

export const overlapsOf = ({ lock }: Trial, holds: readonly Hold[]): Overlap[] =>
  entriesOverPermits(holds, lock.permits).flatMap((entries) => overlapSpans(entries, lock.permits));
