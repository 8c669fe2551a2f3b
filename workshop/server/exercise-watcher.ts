import { EventEmitter } from "node:events";
import { readFileSync, unwatchFile, watchFile } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../lab/model/errors.js";
import type { Exercise, ExerciseState, Grade } from "../protocol.js";
import { EXERCISES, originalOf } from "./grading/list.js";
import { runJob } from "./jobs/run-job.js";

/** Watching by path sees a save by rename, and works on shared drives and under WSL, where no event comes. */
const POLL_MS = 150;

function sourceAt(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return undefined;
  }
}

/** Watches an attendee's folder, and grades one file at a time: the last that was saved comes first. */
export class ExerciseWatcher extends EventEmitter<{ state: [ExerciseState] }> {
  readonly states = new Map<string, ExerciseState>();
  private waiting: Exercise[] = [];
  private grading: AbortController | undefined;

  constructor(readonly folder: string) {
    super();
    // One listener for each open page.
    this.setMaxListeners(0);
    for (const exercise of EXERCISES.toReversed()) {
      watchFile(this.pathOf(exercise), { interval: POLL_MS }, () => {
        this.takeIn(exercise);
        void this.gradeWaiting();
      });
      this.takeIn(exercise);
    }
  }

  /** Starts again from the head of the line, and drops the grading that was under way. */
  async gradeWaiting(): Promise<void> {
    this.grading?.abort();
    const [exercise] = this.waiting;
    const state = exercise && this.states.get(exercise.id);
    if (!state) return;
    this.grading = new AbortController();
    const { signal } = this.grading;
    const files = { file: this.pathOf(exercise), original: originalOf(exercise.file) };
    const grade = await runJob("grade", files, signal).catch(
      (error): Grade => ({ status: "broken", message: `There is no grade. ${messageOf(error)} Save to try again.` }),
    );
    if (signal.aborted) return;
    this.waiting.shift();
    this.publish({ ...state, ...grade });
    void this.gradeWaiting();
  }

  close(): void {
    this.waiting = [];
    this.grading?.abort();
    for (const exercise of EXERCISES) unwatchFile(this.pathOf(exercise));
  }

  private takeIn(exercise: Exercise): void {
    const { id } = exercise;
    const source = sourceAt(this.pathOf(exercise));
    this.waiting = this.waiting.filter((other) => other !== exercise);
    if (source !== undefined) this.waiting.unshift(exercise);
    this.publish({ id, source: source ?? "", status: source === undefined ? "missing" : "grading" });
  }

  private publish(state: ExerciseState): void {
    this.states.set(state.id, state);
    this.emit("state", state);
  }

  private pathOf({ file }: Exercise): string {
    return join(this.folder, file);
  }
}
