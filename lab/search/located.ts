import { judge } from "../judge/judge.js";
import type { LockUnderTest } from "../learn/lock-under-test.js";
import { isOfKind } from "../model/finding.js";
import type { Evidence } from "../model/report.js";
import { groupsOf } from "../trial/spans.js";

/** The findings in their order, pointing at code. Each trial that has no trace runs once more, with stacks on. */
export async function located({ runner, lock }: LockUnderTest, findings: readonly Evidence[]): Promise<Evidence[]> {
  const traced = new Map<Evidence, Evidence>();
  const untraced = findings.filter(({ history }) => "bundle" in lock.program && !history.trace);
  await Promise.all(
    groupsOf(untraced, ({ history }) => history).map(async (ofTrial) => {
      const history = await runner.trace(lock, ofTrial[0].history.plan);
      const again = judge(history, lock.declaration).findings();
      for (const finding of ofTrial) {
        const same = again.find(isOfKind(finding));
        if (same) traced.set(finding, { ...same, history });
      }
    }),
  );
  return findings.map((finding) => traced.get(finding) ?? finding);
}
