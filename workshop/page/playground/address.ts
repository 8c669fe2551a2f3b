import { messageOf } from "../../../lab/model/errors.js";
import type { Plan } from "../../../lab/model/plan.js";
import { parseJsonOrExplain } from "../../../lab/model/schemas/parse.js";
import { planSchema } from "../../../lab/model/schemas/plan.js";
import type { Catalogue } from "../../protocol.js";

/** All that the playground shows follows from this. A scenario gives way to its plan at the first edit. */
export type PlaygroundSetup = { lock: string; versus?: string | undefined } & ({ scenario: string } | { plan: Plan });

const FIRST_SETUP = { lock: "set-nx-lua", scenario: "gc-pause" } satisfies PlaygroundSetup;

export function addressOf(setup: PlaygroundSetup): string {
  const query = new URLSearchParams({ lock: setup.lock, ...(setup.versus && { versus: setup.versus }) });
  if ("plan" in setup) query.set("plan", JSON.stringify(setup.plan));
  else query.set("scenario", setup.scenario);
  return `#/playground?${query}`;
}

/** A damaged address gives the first setup, and says what is wrong with it. */
export function readAddress(
  query: string,
  { locks, scenarios }: Catalogue,
): { setup: PlaygroundSetup; damage?: string } {
  const fields = new URLSearchParams(query);
  const known = (field: string, noun: string, among: readonly { name: string }[]): string | undefined => {
    const wanted = fields.get(field) ?? undefined;
    if (wanted === undefined || among.some(({ name }) => name === wanted)) return wanted;
    throw new Error(`There is no ${noun} called "${wanted}".`);
  };
  try {
    const pair = { lock: known("lock", "lock", locks) ?? FIRST_SETUP.lock, versus: known("versus", "lock", locks) };
    const text = fields.get("plan");
    if (text === null)
      return { setup: { ...pair, scenario: known("scenario", "scenario", scenarios) ?? FIRST_SETUP.scenario } };
    const plan = parseJsonOrExplain(planSchema, text, "What follows plan=", "plan", "Was it copied whole?");
    return { setup: { ...pair, plan } };
  } catch (error) {
    return { setup: FIRST_SETUP, damage: messageOf(error) };
  }
}
