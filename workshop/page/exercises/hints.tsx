import { useState } from "preact/hooks";
import type { Exercise } from "../../protocol.js";
import { Inline } from "../prose.js";

/** The text of each exercise's hint file, by its path. The build fills it in. */
declare const HINT_FILES: Record<string, string>;

/** One hint for each press, and then the way to the solution. */
export function Hints({ exercise: { hintFile, solutionFile } }: { exercise: Exercise }) {
  const [shown, setShown] = useState(0);
  const numbered = (HINT_FILES[hintFile] ?? "").split(/^\d+\. /m).slice(1);
  const hints = [...numbered, `One solution is in \`${solutionFile}\`.`];
  return (
    <>
      <ol class="hints" aria-label="Hints" aria-live="polite">
        {hints.slice(0, shown).map((hint) => (
          <li key={hint}>
            <Inline text={hint} />
          </li>
        ))}
      </ol>
      <button type="button" disabled={shown === hints.length} onClick={() => setShown(shown + 1)}>
        {shown < numbered.length ? "Give me a hint" : "Where is the solution?"}
      </button>
    </>
  );
}
