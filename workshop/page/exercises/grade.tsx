import { count } from "../../../lab/model/words.js";
import type { Exercise, ExerciseState } from "../../protocol.js";
import { Player } from "../player/player.js";
import { Source } from "../player/source.js";
import { Inline } from "../prose.js";

const STATUSES: Record<ExerciseState["status"], [tone: string, words: string]> = {
  missing: ["inconclusive", "? Missing"],
  grading: ["inconclusive", "… Grading"],
  broken: ["limit", "! Error"],
  failed: ["bug", "✗ Fails"],
  passed: ["held", "✓ Passes"],
};

export function Status({ state }: { state: ExerciseState | undefined }) {
  const [tone, words] = STATUSES[state?.status ?? "grading"];
  return <span class={`badge ${tone}`}>{words}</span>;
}

function summaryOf(state: ExerciseState | undefined, { file }: Exercise): string {
  switch (state?.status) {
    case undefined:
    case "grading":
      return "The lab is searching for a way to break it.";
    case "missing":
      return `There is no ${file}. Run \`locklab workshop init\` on the folder again: it adds only what is missing.`;
    case "broken":
      return "The file cannot be run. Mend it and save again.";
    case "failed":
      return state.message;
    case "passed":
      return `The search found no bug in ${count(state.trials, "trial")}. That is good evidence, and not a proof.`;
  }
}

export function Grade({ exercise, state }: { exercise: Exercise; state: ExerciseState | undefined }) {
  const run = state?.status === "failed" ? state.counterexample : undefined;
  const limits = state?.status === "passed" ? state.limits : [];
  return (
    <>
      <p class="verdict" role="status">
        <Status state={state} />
        <span>
          <Inline text={summaryOf(state, exercise)} />
        </span>
      </p>
      {state?.status === "broken" && <pre class="error">{state.message}</pre>}
      {limits.length > 0 && (
        <section class="limits">
          <h2>△ What still breaks it, and any lock of its design</h2>
          <ul>
            {[...new Map(limits.map(({ cause, summary }) => [cause, summary])).values()].map((summary) => (
              <li key={summary}>{summary}</li>
            ))}
          </ul>
        </section>
      )}
      {run && state && <Player run={run} source={state.source} opens="climax" />}
      {!run && state?.source && <Source name={exercise.file} source={state.source} />}
    </>
  );
}
