import type { Effect } from "../../model/effects.js";
import { type HistoryEvent, keysAt } from "../../model/history.js";
import { matchAmong } from "../../model/patterns.js";
import type { Experiment } from "../../model/plan.js";

/** The deletions that an experiment asks for, given all that has been written so far. */
export function takingAway(
  { keys, others, field }: NonNullable<Experiment["takeAway"]>,
  events: readonly HistoryEvent[],
): Effect[] {
  return keysAt(events, Infinity)
    .filter(({ key }) => matchAmong(key, keys, others))
    .map(({ node, key, items }) => {
      const fields =
        field && items.map(([name]) => name).filter((name) => matchAmong(name, [field.name], field.others));
      return { type: "delete", node, keys: [key], fields };
    });
}
