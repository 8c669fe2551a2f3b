import { type FindingKind, kindKey } from "../model/finding.js";
import type { Evidence } from "../model/report.js";
import { surveyCode } from "./code-survey.js";
import { evidenceFor } from "./evidence.js";
import type { Reruns } from "./reruns.js";
import type { FindingGroup } from "./tally.js";

/** The evidence of each kind of finding, kept so that a search that stops early still has it. */
export class ShrunkFindings {
  /** A simulated plan can be run again in no time. A real one takes seconds, and may not repeat. */
  readonly canRepeat: boolean;
  private readonly shrunk = new Map<string, Evidence>();
  private readonly begun = new Map<string, Promise<void>>();
  private surveyed: Promise<void> | undefined;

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

  /** Shrinks in the background those that it has not begun with. */
  begin(groups: FindingGroup[]): void {
    const fresh = groups.filter(({ kind }) => !this.begun.has(kindKey(kind)) && !this.isShrunk(kind));
    if (fresh.length === 0) return;
    const shrinking = this.survey().then(() => this.shrink(fresh));
    // Its rejection is met at the end.
    shrinking.catch(() => {});
    for (const { kind } of fresh) this.begun.set(kindKey(kind), shrinking);
  }

  /** What is traced later needs to know the lock's helpers. */
  survey(): Promise<void> {
    this.surveyed ??= surveyCode(this.reruns.tested);
    return this.surveyed;
  }

  /** The simulator starts afresh from the whole search's best plans, so that nothing depends on what was shrunk early. */
  async final(groups: FindingGroup[]): Promise<(Evidence | undefined)[]> {
    if (this.canRepeat) await this.shrink(groups);
    else this.begin(groups);
    await Promise.all(groups.map(({ kind }) => this.begun.get(kindKey(kind))));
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
