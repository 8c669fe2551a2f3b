import { deploymentOf } from "../../model/deployment.js";
import type { Plan } from "../../model/plan.js";
import type { ServiceNode } from "../../services/contract/node.js";
import { startCluster } from "../../services/redis/real/cluster.js";
import { ElectedNode } from "../../services/redis/real/elected.js";
import { startSentinel } from "../../services/redis/real/sentinel.js";
import { StandaloneNode } from "../../services/redis/real/standalone.js";
import { Ensemble } from "../../services/sessions/ensemble.js";
import type { TrialContext } from "./trial-context.js";

/** `count` is how many standalone servers the lock wants. The other deployments are one node. */
export async function startNodes(trial: TrialContext, plan: Plan, count: number): Promise<ServiceNode[]> {
  const options = {
    replicated: plan.replicas === true,
    jumpsClock: plan.faults.some(({ kind }) => kind === "server-clock-jump"),
    durable: plan.faults.some(({ kind }) => kind === "server-down"),
    isolates: plan.faults.some(({ kind }) => kind === "member-partition"),
  };
  const { driver } = trial;
  if (driver)
    return Promise.all(Array.from({ length: count }, (_, node) => Ensemble.start(trial, driver, node, options)));
  switch (deploymentOf(plan)) {
    case "standalone":
      return Promise.all(Array.from({ length: count }, () => StandaloneNode.start(trial, options)));
    case "sentinel":
      return [new ElectedNode(trial, await startSentinel(trial, options))];
    case "cluster":
      return [new ElectedNode(trial, await startCluster(trial, options))];
  }
}
