import { clientOf, type Fault } from "../model/faults.js";
import { type ClientPlan, clientName, type Plan, type Task } from "../model/plan.js";
import type { Trigger } from "../model/trigger.js";

const without = <Item>(items: readonly Item[], index: number): Item[] => items.toSpliced(index, 1);
const waitsFor = (trigger: Trigger | undefined, name: string): boolean =>
  trigger !== undefined && "client" in trigger && trigger.client === name;

function involves(fault: Fault, name: string): boolean {
  const isAimed = "nodes" in fault && !Array.isArray(fault.nodes) && fault.nodes?.grantedTo === name;
  return isAimed || clientOf(fault) === name || waitsFor(fault.when, name);
}

export function withoutClient(plan: Plan, name: string): Plan {
  const freed = (task: Task): Task => (waitsFor(task.start, name) ? omit(task, "start") : task);
  return {
    ...plan,
    clients: plan.clients
      .filter((client) => client.name !== name)
      .map((client) => ({ ...client, tasks: client.tasks.map(freed) })),
    faults: plan.faults.filter((fault) => !involves(fault, name)),
  };
}

function omit<Value extends object>(value: Value, key: string): Value {
  return Object.fromEntries(Object.entries(value).filter(([name]) => name !== key)) as Value;
}

function* simplerTasks(task: Task): Generator<Task> {
  const rounds = task.rounds ?? 1;
  if (rounds > 1) yield omit(task, "rounds");
  if (rounds > 2) yield { ...task, rounds: rounds - 1 };
  for (const field of ["innerKey", "alsoKeys"]) if (field in task) yield omit(task, field);
  if (task.start?.on === "time") yield omit(task, "start");
}

function* simplerClients(client: ClientPlan): Generator<ClientPlan> {
  for (const [index, task] of client.tasks.entries()) {
    if (client.tasks.length > 1) yield { ...client, tasks: without(client.tasks, index) };
    for (const simpler of simplerTasks(task)) yield { ...client, tasks: client.tasks.with(index, simpler) };
  }
}

function* simplerFaults(fault: Fault): Generator<Fault> {
  const { when } = fault;
  if ("round" in when && (when.round ?? 1) > 1) yield { ...fault, when: omit(when, "round") };
  if ("plusMs" in when) yield { ...fault, when: omit(when, "plusMs") };
  if (fault.kind === "reset" && fault.forMs) yield omit(fault, "forMs");
  for (const field of ["abrupt", "vanishes"]) if (field in fault) yield omit(fault, field);
  if (fault.kind === "client-vanish") yield { ...fault, kind: "kill" };
  if (!("nodes" in fault) || !Array.isArray(fault.nodes) || fault.nodes.length < 2) return;
  for (const index of fault.nodes.keys()) yield { ...fault, nodes: without(fault.nodes, index) };
}

/** A, B, C again, after some were taken out. */
function renamed(plan: Plan): Plan {
  const names = new Map(plan.clients.map(({ name }, index) => [name, clientName(index)]));
  const isName = (key: string): boolean => key === "name" || key === "client" || key === "grantedTo";
  return JSON.parse(JSON.stringify(plan), (key, value) => (isName(key) ? names.get(value) : value));
}

/** Sizes are left alone: at the very edge, a finding would not carry over to real servers. */
export function* simplerPlans(plan: Plan): Generator<Plan> {
  const { clients, faults } = plan;
  for (const index of faults.keys()) yield { ...plan, faults: without(faults, index) };
  if (clients.length > 1) for (const { name } of clients) yield withoutClient(plan, name);
  for (const [index, fault] of faults.entries()) {
    for (const simpler of simplerFaults(fault)) yield { ...plan, faults: faults.with(index, simpler) };
  }
  for (const [index, client] of clients.entries()) {
    for (const simpler of simplerClients(client)) yield { ...plan, clients: clients.with(index, simpler) };
  }
  if (plan.heed) yield omit(plan, "heed");
  if (clients.some(({ name }, index) => name !== clientName(index))) yield renamed(plan);
}

/** A plan that still shows the finding, and from which no fault, client or task can be taken without losing it. */
export async function shrink(plan: Plan, shows: (candidate: Plan) => Promise<boolean>): Promise<Plan> {
  // An error is no counterexample. Whoever runs the result meets it again.
  for (const simpler of simplerPlans(plan)) if (await shows(simpler).catch(() => false)) return shrink(simpler, shows);
  return plan;
}

/** For choosing which of two plans to shrink. */
export const planSize = ({ clients, faults }: Plan): number =>
  10 * faults.length + clients.flatMap(({ tasks }) => tasks).reduce((sum, { rounds = 1 }) => sum + 2 + rounds, 0);
