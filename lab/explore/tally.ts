import { type FindingKind, kindKey } from "../model/finding.js";
import type { History } from "../model/history.js";
import { sum } from "../model/numbers.js";
import type { Plan } from "../model/plan.js";
import type { Coverage } from "../model/report.js";
import { byRank } from "../model/shard.js";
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
  /** Of the first of them. */
  rank: number[];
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

  get hasBug(): boolean {
    return [...this.groups.values()].some(({ kind }) => kind.blame === "bug");
  }

  /** A fault that waits for whichever link comes first meets the other links at a point that differs between engines. */
  private racesIn({ faults }: Plan): number {
    return this.nodes === 1 ? 0 : faults.filter(({ when }) => when.on === "command" && when.node === undefined).length;
  }

  private measuresOf(plan: Plan): number[] {
    return [planSize(plan), this.racesIn(plan), workMs(plan)];
  }

  private readonly bestFirst = (first: Plan, second: Plan): number =>
    byRank({ rank: this.measuresOf(first) }, { rank: this.measuresOf(second) });

  /** `place` is the plan's among all those of the search, in whichever shard. */
  add(plan: Plan, place: number, { kinds, fired, problem, history }: TrialSummary): void {
    this.problem ??= problem?.message;
    if (problem) return;
    this.trials++;
    const { coverage } = this;
    const isFromSweep = place < coverage.sweepSize;
    coverage[isFromSweep ? "sweep" : "random"]++;
    for (const [index, { kind }] of plan.faults.entries()) {
      coverage.faults[kind] ??= { planned: 0, fired: 0 };
      coverage.faults[kind].planned++;
      if (fired.includes(index)) coverage.faults[kind].fired++;
    }
    for (const kind of kinds) {
      const rank = isFromSweep ? [0, ...this.measuresOf(plan), place] : [1, place];
      const group = this.groups.get(kindKey(kind));
      if (!group) {
        this.groups.set(kindKey(kind), { kind, plans: [plan], shown: history, occurrences: 1, rank });
        continue;
      }
      group.occurrences++;
      if (byRank({ rank }, group) < 0) group.rank = rank;
      if (isFromSweep || group.plans.length < PLANS_KEPT) group.plans.push(plan);
      // The sweep's plans have wide margins, and so replay best on real servers. The random ones stay behind them.
      if (isFromSweep) group.plans.sort(this.bestFirst).splice(PLANS_KEPT);
      if (group.plans[0] === plan) group.shown = history;
    }
  }
}
