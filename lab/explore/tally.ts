import { type FindingKind, kindKey } from "../model/finding.js";
import type { History } from "../model/history.js";
import { sum } from "../model/numbers.js";
import type { Plan } from "../model/plan.js";
import type { Coverage } from "../model/report.js";
import { planSize } from "./shrink.js";
import type { TrialSummary } from "./summary.js";

const PLANS_KEPT = 12;

const workMs = ({ clients }: Plan): number => sum(clients.flatMap(({ tasks }) => tasks.map(({ holdMs }) => holdMs)));

export interface Group {
  kind: FindingKind;
  /** The best few plans that showed it, the best first. */
  plans: [Plan, ...Plan[]];
  /** On real servers, the history of the best one. */
  shown?: History | undefined;
  occurrences: number;
}

/** What a search has covered and found so far. The sweep's trials come first. */
export class Tally {
  readonly groups = new Map<string, Group>();
  readonly coverage: Coverage;
  trials = 0;
  problem: string | undefined;

  constructor(
    sweepSize: number,
    private readonly nodes: number,
  ) {
    this.coverage = { sweep: 0, sweepSize, random: 0, faults: {} };
  }

  /** A fault that waits for whichever link comes first meets the other links at a point that differs between engines. */
  private racesIn({ faults }: Plan): number {
    return this.nodes === 1 ? 0 : faults.filter(({ when }) => when.on === "command" && when.node === undefined).length;
  }

  private readonly bestFirst = (first: Plan, second: Plan): number =>
    planSize(first) - planSize(second) || this.racesIn(first) - this.racesIn(second) || workMs(first) - workMs(second);

  add(plan: Plan, { kinds, fired, problem, history }: TrialSummary): void {
    this.problem ??= problem?.message;
    if (problem) return;
    const { coverage } = this;
    const isFromSweep = this.trials++ < coverage.sweepSize;
    coverage[isFromSweep ? "sweep" : "random"]++;
    for (const [index, { kind }] of plan.faults.entries()) {
      coverage.faults[kind] ??= { planned: 0, fired: 0 };
      coverage.faults[kind].planned++;
      if (fired.includes(index)) coverage.faults[kind].fired++;
    }
    for (const kind of kinds) {
      const group = this.groups.get(kindKey(kind));
      if (!group) {
        this.groups.set(kindKey(kind), { kind, plans: [plan], shown: history, occurrences: 1 });
        continue;
      }
      group.occurrences++;
      if (isFromSweep || group.plans.length < PLANS_KEPT) group.plans.push(plan);
      // The sweep's plans have wide margins, and so replay best on real servers. The random ones stay behind them.
      if (isFromSweep) group.plans.sort(this.bestFirst).splice(PLANS_KEPT);
      if (group.plans[0] === plan) group.shown = history;
    }
  }
}
