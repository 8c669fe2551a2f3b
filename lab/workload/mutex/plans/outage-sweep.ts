import { LASTING_ERRORS_OF } from "../../../model/deployment.js";
import type { Fault } from "../../../model/faults.js";
import { type Profile, ttlOf } from "../../../model/profile.js";
import type { ScenarioPlan } from "../../../model/scenario.js";
import type { CommandTrigger } from "../../../model/trigger.js";
import * as verbs from "../../../model/verbs.js";
import { boundariesOf, eachAlone } from "./fault-grid.js";
import { latecomer, longHold, rivals, shortHold } from "./rivals.js";

const { after, client } = verbs;

/** In another slot each, so that one of them parts any two keys that only chance has put on the same master. */
const KEY_NAMES = ["apples", "pears", "plums", "figs", "dates", "limes", "melons", "olives"];

/** Errors that last, TCP resets and hosts that vanish: on a holder's commands, and while others wait. */
export function outagePlans(profile: Profile): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const { acquiring, firstRenewal, releasing } = boundariesOf(profile);
  const faultsAt = (when: CommandTrigger): Fault[] =>
    when.moment === "after"
      ? [verbs.reset({ client: "A", when, abrupt: true }), verbs.serverDown({ when, forMs: ttl(0.5), vanishes: true })]
      : LASTING_ERRORS_OF[profile.deployment].map((error) => verbs.serverError({ when, error, forMs: ttl(1.5) }));
  const waiting = [client("A", { holdMs: ttl(0.4) }), ...rivals(profile, after("A", "read"))];
  const late = latecomer(profile, after("A", "worked"), ttl(0.1));
  const meanwhile = after("A", "read", { plusMs: ttl(0.1) });
  return [
    ...eachAlone(shortHold(profile), [...acquiring, ...releasing].flatMap(faultsAt)),
    ...eachAlone(longHold(profile), firstRenewal.flatMap(faultsAt)),
    ...eachAlone(
      [...waiting, late],
      [
        verbs.serverDown({ when: meanwhile, forMs: ttl(0.1), vanishes: true }),
        verbs.clientVanish({ client: "B", when: meanwhile }),
      ],
    ),
  ];
}

/** Whether a Cluster refuses a script's other key turns on the lock's name. */
export function slotPlans(profile: Profile): ScenarioPlan[] {
  if (profile.deployment !== "cluster") return [];
  return KEY_NAMES.map((key) => ({ clients: [client("A", { key, holdMs: ttlOf(profile)(0.5) })], faults: [] }));
}
