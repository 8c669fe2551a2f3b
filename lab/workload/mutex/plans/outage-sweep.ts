import { LASTING_ERRORS_OF } from "../../../model/deployment.js";
import type { Fault } from "../../../model/faults.js";
import { type ClientPlan, clientName } from "../../../model/plan.js";
import { type Profile, ttlOf } from "../../../model/profile.js";
import type { ScenarioPlan } from "../../../model/scenario.js";
import type { CommandTrigger } from "../../../model/trigger.js";
import * as verbs from "../../../model/verbs.js";
import { boundaries } from "./fault-grid.js";
import { afterFirstLease, longHold, rivals } from "./rivals.js";

const { after, client } = verbs;

/** In another slot each, so that one of them parts any two keys that only chance has put on the same master. */
const KEY_NAMES = ["apples", "pears", "plums", "figs", "dates", "limes", "melons", "olives"];

const each = (clients: ClientPlan[], faults: Fault[]): ScenarioPlan[] =>
  faults.map((fault) => ({ clients, faults: [fault] }));

/** Errors that last, TCP resets and hosts that vanish: on a holder's commands, and while others wait. */
export function outagePlans(profile: Profile): ScenarioPlan[] {
  const ttl = ttlOf(profile);
  const { acquireCommands, workCommands, releaseCommands, deployment } = profile;
  const faultsAt = (when: CommandTrigger): Fault[] =>
    when.moment === "after"
      ? [verbs.reset({ client: "A", when, abrupt: true }), verbs.serverDown({ when, forMs: ttl(0.5), vanishes: true })]
      : LASTING_ERRORS_OF[deployment].map((error) => verbs.serverError({ when, error, forMs: ttl(1.5) }));
  const briefly = [client("A", { holdMs: ttl(0.2) }), ...rivals(profile, afterFirstLease(profile))];
  const waiting = [client("A", { holdMs: ttl(0.4) }), ...rivals(profile, after("A", "read"))];
  const latecomer = client(clientName(profile.permits + 1), {
    start: after("A", "worked"),
    holdMs: ttl(0.1),
    persistMs: ttl(3),
  });
  const meanwhile = after("A", "read", { plusMs: ttl(0.1) });
  return [
    ...each(
      briefly,
      [...boundaries("A", "call", acquireCommands), ...boundaries("A", "exit", releaseCommands)].flatMap(faultsAt),
    ),
    ...each(longHold(profile), boundaries("A", "enter", Math.min(workCommands, 1)).flatMap(faultsAt)),
    ...each(
      [...waiting, latecomer],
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
