import { DEFAULT_SEED, SUITE_TTL_MS } from "../../../lab/commands/options.js";
import type { Declaration } from "../../../lab/model/lock.js";
import { planBase } from "../../../lab/model/profile.js";
import { client } from "../../../lab/model/verbs.js";
import type { Lab } from "../../../lab/runner/lab.js";
import type { LoadedLock } from "../../../lab/runner/loaded-lock.js";

/** What an exercise's lock declares and tells its holder as it is handed out. A mended one may not promise less. */
export interface Terms {
  declaration: Declaration;
  signs: boolean;
  token: boolean;
}

export async function termsOf(lab: Lab, original: LoadedLock): Promise<Terms> {
  const base = planBase({ ttlMs: SUITE_TTL_MS, deployment: "standalone", needsReplicas: false }, DEFAULT_SEED);
  const { events } = await lab.simulator.run(original, { ...base, clients: [client("A", { holdMs: 1 })], faults: [] });
  const enter = events.find((event) => event.type === "enter");
  if (!enter) throw new Error(`The lab's own copy of ${original.declaration.name} could not be run.`);
  return { declaration: original.declaration, signs: enter.signs, token: enter.token !== undefined };
}

/** How a declaration would let a flaw pass for a limit, or keep the search away from it. */
export function declaresLess(declared: Declaration, { declaration: asked }: Terms): string | undefined {
  if (declared.accept.length > 0) return "Accepting a finding does not mend it. Take out `accept`.";
  if (declared.deployments[0] !== asked.deployments[0]) return "The exercise is on one server. Take out `deployments`.";
  const changed =
    (["nodes", "permits"] as const).find((field) => declared[field] !== asked[field]) ??
    (["renews", "releases", "concurrent"] as const).find((field) => asked[field] && !declared[field]);
  return changed && `The exercise asks for \`${changed}: ${asked[changed]}\`. Mend the lock, and keep its promises.`;
}
