import type { Condition, Lesson, PlayedLesson, Run } from "../protocol.js";
import type { Playground } from "./playground.js";

function isTrueOf(run: Run, { shows = [], lacks = [], verdict, blame, grants }: Condition): boolean {
  const fired = new Set(run.findings.map(({ check }) => check));
  const worst = run.findings.find((finding) => finding.blame === "bug") ?? run.findings[0];
  return (
    shows.every((check) => fired.has(check)) &&
    !lacks.some((check) => fired.has(check)) &&
    (verdict === undefined || verdict === run.verdict) &&
    (blame === undefined || blame === worst?.blame) &&
    (grants === undefined || grants === run.grants)
  );
}

/** Makes a lesson's runs, and reads the answer to its question from them. */
export async function playLesson(lesson: Lesson, playground: Playground): Promise<PlayedLesson> {
  const runs: PlayedLesson["runs"] = {};
  for (const { id, request } of lesson.runs) {
    const run = await playground.run(request);
    if ("notApplicable" in run) throw new Error(`Lesson ${lesson.id} cannot make its run ${id}: ${run.notApplicable}`);
    runs[id] = run;
  }
  const asked = runs[lesson.predict.run];
  const right = lesson.predict.choices.flatMap(({ when }, index) => (asked && isTrueOf(asked, when) ? [index] : []));
  const [answer] = right;
  if (answer === undefined || right.length > 1)
    throw new Error(`The run of lesson ${lesson.id} bears out ${right.length} of its choices, and must bear out one.`);
  return { id: lesson.id, runs, answer };
}
