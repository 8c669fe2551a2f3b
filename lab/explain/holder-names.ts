import type { Call, Stay, Trial } from "../trial/trial.js";

const numbered = new WeakMap<Trial, Map<Call, string>>();

/** A holder's name: its client's, numbered where that client has several calls at once. */
export function nameOf({ call, client }: Stay, trial: Trial): string {
  if (!numbered.has(trial)) numbered.set(trial, numberHolders(trial));
  return numbered.get(trial)?.get(call) ?? client;
}

function numberHolders({ calls, stays }: Trial): Map<Call, string> {
  const freeAt = new Map<string, number>();
  const concurrent = new Map<string, number>();
  for (const { client, began, end } of calls) {
    if (began.within !== undefined) continue;
    if (began.time < (freeAt.get(client) ?? 0)) concurrent.set(client, 0);
    freeAt.set(client, end);
  }
  const names = new Map<Call, string>();
  for (const { call, client } of stays) {
    const before = concurrent.get(client);
    if (before === undefined) continue;
    concurrent.set(client, before + 1);
    if (!names.has(call)) names.set(call, `${client}#${before + 1}`);
  }
  return names;
}
