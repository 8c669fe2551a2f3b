import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Catalogue, Lesson, PlayedLesson } from "../../protocol.js";
import { Player } from "../player/player.js";
import { addressOf } from "../playground/address.js";
import { Prose } from "../prose.js";
import { Verdict } from "../verdict.js";
import { Comparison } from "./comparison.js";

const PHASES = ["Predict", "Run", "Explain", "Fix"] as const;
type Phase = (typeof PHASES)[number];

const OPENINGS = { Predict: "sealed", Run: "start", Explain: "climax", Fix: "start" } as const;

interface Props {
  catalogue: Catalogue;
  lesson: Lesson;
  played: PlayedLesson | undefined;
  guess: number | undefined;
  onGuess(guess: number): void;
}

function Reveal({ lesson: { predict }, played, guess }: Pick<Props, "lesson" | "played" | "guess">) {
  if (!played) return null;
  const isRight = guess === played.answer;
  const opening = guess === undefined ? "The run showed:" : isRight ? "✓ As you predicted:" : "✗ Not as you predicted:";
  return (
    <p class={`reveal ${guess === undefined ? "inconclusive" : isRight ? "held" : "limit"}`}>
      <b class="tone">{opening}</b> {predict.choices[played.answer]?.text}
    </p>
  );
}

export function LessonPage({ catalogue, lesson, played, guess, onGuess }: Props) {
  const { predict, fix } = lesson;
  const [phase, setPhase] = useState<Phase>("Predict");
  const [runId, setRunId] = useState(predict.run);
  const heading = useRef<HTMLHeadingElement>(null);
  // What had the focus is gone with the last phase, and reading starts again from the top.
  useLayoutEffect(() => {
    heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [phase]);
  const enter = (next: Phase): void => {
    setPhase(next);
    setRunId((next === "Fix" && fix.run) || predict.run);
  };
  const proceed = (next: Phase, words: string) => (
    <button type="button" class="primary onward" onClick={() => enter(next)}>
      {words}
    </button>
  );
  const number = catalogue.lessons.indexOf(lesson) + 1;
  const following = catalogue.lessons[number];
  const run = played?.runs[runId];
  const lock = catalogue.locks.find(({ name }) => name === run?.lock);
  const isTold = phase === "Explain" || phase === "Fix";

  return (
    <div class="columns">
      <article class="panel">
        <h1 ref={heading} tabIndex={-1}>
          {number}. {lesson.title}
        </h1>
        <nav class="tabs" aria-label="Parts of the lesson">
          {PHASES.map((other) => (
            <button key={other} type="button" aria-pressed={other === phase} onClick={() => enter(other)}>
              {other}
            </button>
          ))}
        </nav>
        {!isTold && <Prose text={lesson.setting} />}
        {phase === "Predict" && (
          <fieldset class="choices">
            <legend>{predict.question}</legend>
            {predict.choices.map(({ text }, index) => (
              <button
                key={text}
                type="button"
                onClick={() => {
                  onGuess(index);
                  enter("Run");
                }}
              >
                {text}
              </button>
            ))}
          </fieldset>
        )}
        {phase === "Run" && (
          <>
            <p class="reveal inconclusive">
              <b>{predict.question}</b> {guess !== undefined && `You said: ${predict.choices[guess]?.text}`}
            </p>
            <p>Step through the run, and watch what each client believes.</p>
            {proceed("Explain", "Explain it")}
          </>
        )}
        {phase === "Explain" && (
          <>
            <Reveal lesson={lesson} played={played} guess={guess} />
            <Prose text={lesson.explanation} onOpen={setRunId} />
            {lesson.sides?.map(({ name, text }) => (
              <section key={name} class="side">
                <h2>{name}</h2>
                <Prose text={text} onOpen={setRunId} />
              </section>
            ))}
            {proceed("Fix", "Fix it")}
          </>
        )}
        {phase === "Fix" && (
          <>
            <Prose text={fix.text} onOpen={setRunId} />
            <a class="primary onward" href={following ? `#/course/${following.id}` : "#/exercises"}>
              Next: {following?.title ?? "the exercises"}
            </a>
          </>
        )}
        {isTold && run && (
          <a class="to-playground" href={addressOf({ lock: run.lock, plan: run.plan })}>
            Change this run in the playground
          </a>
        )}
      </article>
      <div class="results" aria-busy={!run}>
        {isTold && played && lesson.compares && (
          <Comparison lesson={lesson} played={played} chosen={runId} onOpen={setRunId} />
        )}
        {isTold && run && (
          <>
            {!lesson.compares && (
              <div class="runs">
                {lesson.runs.map(({ id, label }) => (
                  <button key={id} type="button" aria-pressed={id === runId} onClick={() => setRunId(id)}>
                    {label}
                  </button>
                ))}
              </div>
            )}
            <Verdict run={run} />
          </>
        )}
        {run && lock ? (
          <Player key={phase} run={run} source={lock.source} opens={OPENINGS[phase]} />
        ) : (
          <p class="quiet">Running the lock…</p>
        )}
      </div>
    </div>
  );
}
