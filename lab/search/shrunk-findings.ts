import { type FindingKind, kindKey } from "../model/finding.js";
import type { Evidence } from "../model/report.js";
import { evidenceFor } from "./evidence.js";
import type { Reruns } from "./reruns.js";
import type { FindingGroup } from "./tally.js";

/** The evidence of each kind of finding, kept so that a search that stops early still has it. */
export class ShrunkFindings {
  /** A simulated plan can be run again in no time. A real one takes seconds, and may not repeat. */
  readonly canRepeat: boolean;
  private readonly shrunk = new Map<string, Evidence>();

  constructor(private readonly reruns: Reruns) {
    this.canRepeat = reruns.tested.runner.engine === "sim";
  }

  isShrunk(kind: FindingKind): boolean {
    return this.shrunk.has(kindKey(kind));
  }

  async shrink(groups: FindingGroup[]): Promise<void> {
    for (const evidence of await evidenceFor(groups, this.reruns))
      if (evidence) this.shrunk.set(kindKey(evidence), evidence);
  }

  /** The simulator starts afresh from the whole search's best plans, so that nothing depends on what was shrunk early. */
  async final(groups: FindingGroup[]): Promise<(Evidence | undefined)[]> {
    await this.shrink(groups.filter(({ kind }) => this.canRepeat || !this.isShrunk(kind)));
    return groups.map(({ kind }) => this.shrunk.get(kindKey(kind)));
  }

  /** The best that there is without waiting for a real trial. */
  atHand(groups: readonly FindingGroup[]): Promise<(Evidence | undefined)[]> {
    return Promise.all(groups.map((group) => this.shrunk.get(kindKey(group.kind)) ?? this.unshrunk(group)));
  }

  private async unshrunk({ kind, plans: [plan], shown }: FindingGroup): Promise<Evidence | undefined> {
    return this.reruns.evidenceIn(shown ?? (await this.reruns.run(plan)), kind);
  }
}
