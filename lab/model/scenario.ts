import type { Expectation } from "./finding.js";
import type { Plan } from "./plan.js";
import type { Service, ServiceName } from "./service.js";

/** What calm runs show of a lock. Commands are counted on one link, for a call that meets no rival. */
export interface Traits {
  service: ServiceName;
  /** What ends a session of its service, where that has sessions. */
  sessionsEndBy: Service["sessionsEndBy"];
  nodes: number;
  permits: number;
  /** Whether it can take several keys in one call. */
  multi: boolean;
  /** The last servers, as many as can be lost with a majority left. Empty with one or two. */
  minority: number[];
  acquireCommands: number;
  /** Which of those is the first to write to the lock. */
  grantingCommand: number;
  /** In 2.5 TTLs of work. */
  workCommands: number;
  releaseCommands: number;
  usesScripts: boolean;
  /** Whether it waits for a replica, and so needs one in every plan. */
  needsReplicas: boolean;
}

export interface ScenarioContext {
  /** So many TTLs, in ms. */
  ttl(times: number): number;
  lock: Traits;
}

/** The lab adds the seed and the TTL, and unless they are given the lock's first deployment and a wait of 3 TTLs. */
export type ScenarioPlan = Omit<Plan, "seed" | "ttlMs" | "waitMs" | "experiment"> & Partial<Pick<Plan, "waitMs">>;

export interface Scenario {
  name: string;
  title: string;
  /** What happens, why, and the cure. */
  lesson?: string | undefined;
  /** Its place in the matrix; the lowest comes first. */
  order?: number | undefined;
  /** The services that it is for. Default: all. Named with no lock, it brings their reference locks. */
  services?: ServiceName[] | undefined;
  /** Whether the report shows what each lock cost in it. */
  showsCost?: boolean | undefined;
  plan(context: ScenarioContext): ScenarioPlan | { notApplicable: string };
  /** What each reference lock should show. */
  expected?: Record<string, Expectation> | undefined;
}

export const isFor = ({ services }: Scenario, service: ServiceName): boolean => services?.includes(service) ?? true;
