import type { LockUnderTest } from "../learn/lock-under-test.js";
import { DEPLOYMENT_NAMES, type Deployment, deploymentOf } from "../model/deployment.js";
import { messageOf, UsageError } from "../model/errors.js";
import type { ClientPlan, Plan } from "../model/plan.js";
import { type Profile, planBase, ttlOf } from "../model/profile.js";
import { isFor, type Scenario } from "../model/scenario.js";
import { parseOrExplain } from "../model/schemas/parse.js";
import { planSchema } from "../model/schemas/plan.js";
import { SERVICES } from "../model/service.js";
import { listed } from "../model/words.js";

export type PlanOrReason = Plan | { notApplicable: string };

/** An election takes seconds. A shorter lease would be over before it, and hide what the failover does. */
const ELECTION_TTL_MS = 15_000;

export function whyNotOn(deployment: Deployment, { lock }: LockUnderTest): string | undefined {
  if (lock.declaration.deployments.includes(deployment)) return undefined;
  return `It does not say that it connects to ${DEPLOYMENT_NAMES[deployment]}.`;
}

/** A scenario's plan for one lock, and that lock as the scenario changes it. */
export function scenarioPlan(
  scenario: Scenario,
  usual: LockUnderTest,
  seed: number,
): { tested: LockUnderTest; plan: PlanOrReason } {
  const plan = planOf(scenario, usual.profile, seed);
  if ("notApplicable" in plan) return { tested: usual, plan };
  const deployment = deploymentOf(plan);
  const notApplicable = whyNotOn(deployment, usual);
  if (notApplicable) return { tested: usual, plan: { notApplicable } };
  const elects = deployment !== "standalone" && plan.faults.some(({ kind }) => kind === "failover");
  const { ttlMs, isTtlFixed } = usual.profile;
  const profile = {
    ...usual.profile,
    deployment,
    ttlMs: elects && !isTtlFixed ? Math.max(ttlMs, ELECTION_TTL_MS) : ttlMs,
  };
  return { tested: { ...usual, profile }, plan: profile.ttlMs === ttlMs ? plan : planOf(scenario, profile, seed) };
}

function planOf(scenario: Scenario, profile: Profile, seed: number): PlanOrReason {
  if (!isFor(scenario, profile.service)) {
    const titles = scenario.services?.map((service) => SERVICES[service].title) ?? [];
    return { notApplicable: `It is a scenario for ${listed(titles)}.` };
  }
  let drawn: ReturnType<Scenario["plan"]>;
  try {
    drawn = scenario.plan({ ttl: ttlOf(profile), lock: profile });
  } catch (error) {
    throw new UsageError(`The plan() of scenario ${scenario.name} threw: ${messageOf(error)}`);
  }
  if (typeof drawn === "object" && drawn && "notApplicable" in drawn)
    return { notApplicable: String(drawn.notApplicable) };
  const what = `The plan of scenario ${scenario.name} is not valid`;
  const valid = (plan: unknown): Plan =>
    parseOrExplain(planSchema, plan, what, "docs/plans.md lists the fields and limits.");
  const plan = valid({ ...planBase(profile, seed), ...drawn });
  const clients = withRivalsFor(profile.permits, plan.clients).map((client) => ({
    ...client,
    // A lock that gives up early must not hold a scenario just because nobody came back.
    tasks: client.tasks.map((task) => ({ ...task, persistMs: task.persistMs ?? plan.waitMs })),
  }));
  // With its copies it must still be a plan that opens once it is saved.
  return valid({ ...plan, clients });
}

/** A scenario is written for one permit. Copies of its second client take up the others. */
function withRivalsFor(permits: number, clients: ClientPlan[]): ClientPlan[] {
  const [, rival] = clients;
  if (!rival) return clients;
  const names = Array.from({ length: permits + clients.length }, (_, index) => `${rival.name}${index + 2}`);
  const free = names.filter((name) => clients.every((client) => client.name !== name));
  return [...clients, ...free.slice(0, permits - 1).map((name) => ({ ...rival, name }))];
}

/** A saved plan for this lock, which may have a TTL of its own or need a replica. Every duration keeps its share of the TTL. */
export function fittedPlan(plan: Plan, { profile }: LockUnderTest, seed: number): Plan {
  const scale = profile.ttlMs / plan.ttlMs;
  const scaled: Plan = JSON.parse(JSON.stringify(plan), (key, value) => (/^ms$|Ms$/.test(key) ? value * scale : value));
  const { deployment: _, ...rest } = scaled;
  const whole = { ...rest, ...planBase(profile, seed), waitMs: scaled.waitMs };
  return parseOrExplain(
    // What is found gets saved, and must open again.
    planSchema,
    whole,
    `At a TTL of ${profile.ttlMs} ms the plan is not valid`,
    profile.isTtlFixed ? "Give the lock a shorter lease." : "Give a shorter --ttl.",
  );
}
