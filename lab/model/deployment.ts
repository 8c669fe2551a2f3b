import type { FaultKind, LastingError } from "./fault-kinds.js";
import type { Fault } from "./faults.js";

/**
 * How a lock reaches Redis. `standalone` is one server, a master with a replica behind one address, or several
 * independent servers. The others are one node as a plan sees them: Sentinel's master, or the three masters of a
 * Cluster, each with its replica.
 */
export const DEPLOYMENTS = ["standalone", "sentinel", "cluster"] as const;
export type Deployment = (typeof DEPLOYMENTS)[number];

export const DEPLOYMENT_NAMES: Record<Deployment, string> = {
  standalone: "a standalone server",
  sentinel: "Sentinel",
  cluster: "Redis Cluster",
};

/** The name under which the Sentinels know the master. */
export const MASTER_NAME = "mymaster";

/** The slots of a Cluster's three masters, as `redis-cli --cluster create` deals them. */
export const SLOT_RANGES: readonly (readonly [first: number, last: number])[] = [
  [0, 5460],
  [5461, 10_922],
  [10_923, 16_383],
];

export const shardOfSlot = (slot: number): number => SLOT_RANGES.findIndex(([, last]) => slot <= last);

/** The errors that a master can give for a time. Under Sentinel and Cluster, a demotion or a restart is a failover. */
export const LASTING_ERRORS_OF: Record<Deployment, readonly LastingError[]> = {
  standalone: ["OOM", "READONLY", "LOADING"],
  sentinel: ["OOM"],
  cluster: ["OOM", "CLUSTERDOWN"],
};

export const deploymentOf = (plan: { deployment?: Deployment | undefined }): Deployment =>
  plan.deployment ?? "standalone";

const OUTAGES: readonly FaultKind[] = ["server-stall", "server-down", "restart-empty"];

/** Why the plan's deployment cannot have one of its faults. */
export function unsupportedOnDeployment(plan: {
  deployment?: Deployment | undefined;
  faults: Fault[];
}): string | undefined {
  const deployment = deploymentOf(plan);
  const name = DEPLOYMENT_NAMES[deployment];
  for (const fault of plan.faults) {
    if (fault.kind === "failover" && fault.reachedBy !== undefined && deployment !== "sentinel")
      return "Only under Sentinel can an old master go on serving a client.";
    if (OUTAGES.includes(fault.kind) && deployment !== "standalone")
      return `${name} answers a ${fault.kind} with a failover, which is a fault of its own.`;
    if (fault.kind === "server-error" && !LASTING_ERRORS_OF[deployment].includes(fault.error))
      return fault.error === "CLUSTERDOWN"
        ? "Only a Redis Cluster answers CLUSTERDOWN."
        : `${name} answers a master that gives ${fault.error} with a failover, which is a fault of its own.`;
  }
  return undefined;
}
