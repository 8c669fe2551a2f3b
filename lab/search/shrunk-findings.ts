import { judge } from "../judge/judge.js";
import type { LockUnderTest } from "../learn/lock-under-test.js";
import { type FindingKind, kindKey } from "../model/finding.js";
import { evidenceFor } from "./evidence.js";
import type { Evidence } from "./result.js";
import type { Group } from "./tally.js";

/** The evidence of each kind of finding, kept so that a search that stops early still has it. */
export class ShrunkFindings {
  /** A simulated plan can be run again in no time. A real one takes seconds, and may not repeat. */
  readonly canRepeat: boolean;
  private readonly shrunk = new Map<string, Evidence>();

  constructor(private readonly tested: LockUnderTest) {
    this.canRepeat = tested.runner.engine === "sim";
  }

  isShrunk(kind: FindingKind): boolean {
    return this.shrunk.has(kindKey(kind));
  }

  async shrink(groups: Group[]): Promise<void> {
    for (const evidence of await evidenceFor(groups, this.tested))
      if (evidence) this.shrunk.set(kindKey(evidence), evidence);
  }

  /** The simulator starts afresh from the whole search's best plans, so that nothing depends on what was shrunk early. */
  async final(groups: Group[]): Promise<(Evidence | undefined)[]> {
    await this.shrink(groups.filter(({ kind }) => this.canRepeat || !this.isShrunk(kind)));
    return groups.map(({ kind }) => this.shrunk.get(kindKey(kind)));
  }

  /** The best that there is without waiting for a real trial. */
  atHand(groups: readonly Group[]): Promise<(Evidence | undefined)[]> {
    return Promise.all(groups.map((group) => this.shrunk.get(kindKey(group.kind)) ?? this.unshrunk(group)));
  }

  private async unshrunk({ kind, plans: [plan], shown }: Group): Promise<Evidence | undefined> {
    const { runner, lock } = this.tested;
    const history = shown ?? (await runner.run(lock, plan));
    const findings = judge(history, lock.declaration).findings();
    const finding = findings.find((found) => kindKey(found) === kindKey(kind));
    return finding && { ...finding, history };
  }
}
