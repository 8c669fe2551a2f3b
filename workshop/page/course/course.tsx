import { useState } from "preact/hooks";
import type { Catalogue, PlayedLesson } from "../../protocol.js";
import { useAnswer } from "../api.js";
import { Notice } from "../notice.js";
import { LessonPage } from "./lesson.js";

export function Course({ catalogue, id }: { catalogue: Catalogue; id: string | undefined }) {
  const { lessons } = catalogue;
  const lesson = id === undefined ? lessons[0] : lessons.find((candidate) => candidate.id === id);
  const { answer, error, pending } = useAnswer<PlayedLesson>(lesson && `lessons/${lesson.id}.json`);
  const [guesses, setGuesses] = useState<Record<string, number>>({});
  return (
    <>
      <nav class="lessons" aria-label="Lessons">
        {lessons.map((other, index) => (
          <a
            key={other.id}
            href={`#/course/${other.id}`}
            title={other.title}
            aria-label={`Lesson ${index + 1}: ${other.title}`}
            aria-current={other === lesson ? "page" : undefined}
          >
            {index + 1}
          </a>
        ))}
      </nav>
      {!lesson && <Notice title="There is no such lesson">Pick one by its number.</Notice>}
      {error && !pending && <Notice title="This lesson could not be run">{error}</Notice>}
      {lesson && (
        <LessonPage
          key={lesson.id}
          catalogue={catalogue}
          lesson={lesson}
          played={answer?.id === lesson.id ? answer : undefined}
          guess={guesses[lesson.id]}
          onGuess={(guess) => setGuesses({ ...guesses, [lesson.id]: guess })}
        />
      )}
    </>
  );
}
