import { type FindingKind, kindKey } from "../model/finding.js";
import type { History } from "../model/history.js";
import { sum } from "../model/numbers.js";
import type { Plan } from "../model/plan.js";
import type { Profile } from "../model/profile.js";
import type { Coverage } from "../model/report.js";
import { byRank } from "../model/shard.js";
import { fewErrors } from "../model/verdict.js";
import type { TrialSummary } from "../runner/summary.js";
import { planSize } from "./shrink.js";

const PLANS_KEPT = 12;

const workMs = ({ clients }: Plan): number => sum(clients.flatMap(({ tasks }) => tasks.map(({ holdMs }) => holdMs)));

/** One kind of finding, and the trials that showed it. */
export interface FindingGroup {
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
  readonly groups = new Map<string, FindingGroup>();
  readonly coverage: Coverage;
  trials = 0;
  problem: string | undefined;
  errors: string[] = [];
  broken: string | undefined;
  /** Why the machine's stalls left a trial unsettled, though it was run again. */
  unsettled: string | undefined;

  constructor(
    sweepSize: number,
    private readonly profile: Pick<Profile, "nodes" | "ttlMs">,
    private readonly longTtlMs?: number,
  ) {
    this.coverage = { sweep: 0, sweepSize, random: 0, faults: {} };
  }

  get hasBug(): boolean {
    return [...this.groups.values()].some(({ kind }) => kind.blame === "bug");
  }

  /** A fault that waits for whichever link comes first meets the other links at a point that differs between engines. */
  private racesIn({ faults }: Plan): number {
    return this.profile.nodes === 1
      ? 0
      : faults.filter(({ when }) => when.on === "command" && when.node === undefined).length;
  }

  private measuresOf(plan: Plan): number[] {
    return [planSize(plan), this.racesIn(plan), workMs(plan)];
  }

  private readonly bestFirst = (first: Plan, second: Plan): number =>
    first.ttlMs - second.ttlMs || byRank({ rank: this.measuresOf(first) }, { rank: this.measuresOf(second) });

  /** `place` is the plan's among all those of the search, in whichever shard. */
  add(plan: Plan, place: number, summary: TrialSummary): void {
    const { kinds, fired, problem, history } = summary;
    this.problem ??= problem?.message;
    if (problem) return;
    this.trials++;
    const { coverage } = this;
    const isFromSweep = place < coverage.sweepSize;
    coverage[isFromSweep ? "sweep" : "random"]++;
    const isLong = plan.ttlMs !== this.profile.ttlMs;
    if (plan.ttlMs === this.longTtlMs)
      coverage.longTtl = { ttlMs: plan.ttlMs, trials: (coverage.longTtl?.trials ?? 0) + 1 };
    this.noteTroubles(summary);
    for (const [index, { kind }] of plan.faults.entries()) {
      coverage.faults[kind] ??= { planned: 0, fired: 0 };
      coverage.faults[kind].planned++;
      if (fired.includes(index)) coverage.faults[kind].fired++;
    }
    for (const kind of kinds) {
      // A finding is told at the TTL that was asked for, if it shows there.
      const rank = [Number(isLong), ...(isFromSweep ? [0, ...this.measuresOf(plan), place] : [1, place])];
      const group = this.groups.get(kindKey(kind));
      if (!group) {
        this.groups.set(kindKey(kind), { kind, plans: [plan], shown: history, occurrences: 1, rank });
        continue;
      }
      group.occurrences++;
      // The sweep's plans have wide margins, and so replay best on real servers. The random ones stay behind them.
      if (byRank({ rank }, group) < 0) group.rank = rank;
      group.plans.push(plan);
      group.plans.sort(isFromSweep ? this.bestFirst : (first, second) => first.ttlMs - second.ttlMs).splice(PLANS_KEPT);
      if (group.plans[0] === plan) group.shown = history;
    }
  }

  private noteTroubles({ errors, broken, stall }: TrialSummary): void {
    if (errors) this.errors = fewErrors([...this.errors, ...errors]);
    this.broken ??= broken;
    if (!stall) return;
    const { trials = 0, worstMs = 0 } = this.coverage.stalls ?? {};
    this.coverage.stalls = { trials: trials + 1, worstMs: Math.max(worstMs, Math.round(stall.ms)) };
    this.unsettled ??= stall.doubt;
  }
}
