import type { Catalogue } from "../../protocol.js";
import { UNREACHABLE } from "../api.js";
import { Notice } from "../notice.js";
import { Inline } from "../prose.js";
import { Grade, Status } from "./grade.js";
import { Hints } from "./hints.js";
import { useGrades } from "./use-grades.js";

interface Props {
  catalogue: Catalogue;
  id: string | undefined;
}

function OpenExercise({ catalogue: { exercises, folder }, id }: Props) {
  const { states, isCutOff } = useGrades();
  const exercise = id === undefined ? exercises[0] : exercises.find((candidate) => candidate.id === id);
  return (
    <div class="columns">
      <div class="panel">
        <h1>Mend a lock</h1>
        <nav class="exercises" aria-label="Exercises">
          {exercises.map((other) => (
            <a key={other.id} href={`#/exercises/${other.id}`} aria-current={other === exercise ? "page" : undefined}>
              {other.title} <Status state={states[other.id]} />
            </a>
          ))}
        </nav>
        {exercise && (
          <div key={exercise.id}>
            <p>
              Open <code>{exercise.file}</code> in your editor, from <code>{folder}</code>. Its task is at the top, and
              each save is graded here.
            </p>
            <Hints exercise={exercise} />
          </div>
        )}
      </div>
      <div class="results">
        {isCutOff && (
          <Notice title="Saves are not being graded">
            <Inline text={UNREACHABLE} />
          </Notice>
        )}
        {exercise ? (
          <Grade exercise={exercise} state={states[exercise.id]} />
        ) : (
          <Notice title="There is no such exercise">Pick one from the list.</Notice>
        )}
      </div>
    </div>
  );
}

export const Exercises = (props: Props) =>
  props.catalogue.folder === null ? (
    <Notice title="First get the flawed locks">
      Stop the workshop, and run <code>locklab workshop init my-locks</code>. Then start it on that folder with{" "}
      <code>locklab workshop my-locks</code>, and each save is graded here.
    </Notice>
  ) : (
    <OpenExercise {...props} />
  );
