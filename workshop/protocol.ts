/**
 * What the workshop's page and its server say to each other.
 *
 * The page is built into `dist/workshop/page/`: an `index.html` and its assets, in one flat folder. Every URL
 * is relative to the page, so that an export works under any sub-path.
 */

import type { Damage } from "../lab/model/cost.js";
import type { CheckName, Finding, Verdict } from "../lab/model/finding.js";
import type { History } from "../lab/model/history.js";
import type { Plan } from "../lab/model/plan.js";
import type { SavedPlan } from "../lab/model/report.js";
import type { Timeline } from "../reports/timeline/model.js";

/** The body of every answer whose status is 400 or more. */
export interface ErrorAnswer {
  error: string;
}

export interface Catalogue {
  /** An export has no server behind it: no runs but the lessons', no search and no exercises. */
  mode: "live" | "exported";
  locks: { name: string; source: string; nodes: number }[];
  scenarios: { name: string }[];
  lessons: Lesson[];
  exercises: Exercise[];
  /** The folder whose exercises are graded on save. Null until the workshop is started on one. */
  folder: string | null;
}

/** The most that a plan may ask of the playground. */
export const LIMITS = {
  minTtlMs: 100,
  maxTtlMs: 60_000,
  /** A client with several tasks counts once for each. */
  clients: 8,
  /** The rounds of all tasks together. */
  calls: 60,
  faults: 12,
  /** Any one duration, in TTLs. */
  durationTtls: 20,
  /** The work and the rests of all calls together, in TTLs. */
  workTtls: 40,
};

export interface BreakRequest {
  lock: string;
  /** With a scenario, default 1000. With a plan, every duration keeps its share of the TTL. */
  ttlMs?: number | undefined;
  seed?: number | undefined;
  /** It replaces the plan's own. */
  guard?: Plan["guard"];
}

/** `lock` and `scenario` are names from the catalogue. */
export type RunRequest = BreakRequest & ({ scenario: string } | { plan: Plan });

/** One trial of one lock. */
export interface Run {
  lock: string;
  scenario: string | null;
  plan: Plan;
  history: History;
  timeline: Timeline;
  verdict: Exclude<Verdict, "not-applicable">;
  /** Why finding nothing proves nothing, such as a fault that never fired. */
  reason?: string | undefined;
  /** In order of time; in a counterexample, the one that was sought comes first. */
  findings: Finding[];
  /** How many keys the clients got. */
  grants: number;
  damage?: Damage | undefined;
  /** As JSON in a file, this is what `locklab replay` takes. */
  saved: SavedPlan;
}

export type RunAnswer = Run | { notApplicable: string };

export interface BreakAnswer {
  trials: number;
  /** One shrunk run for each kind of finding: bugs before limits, and the simplest first. */
  counterexamples: Run[];
  /** Why the search may have missed something. */
  reason?: string | undefined;
}

export interface Exercise {
  id: string;
  title: string;
  /** Its path inside the attendee's folder, as are the next two. */
  file: string;
  hintFile: string;
  solutionFile: string;
}

export type Grade =
  | { status: "missing" }
  | { status: "grading" }
  /** It does not load or does not yield: a syntax error, a throw on import, an endless loop. */
  | { status: "broken"; message: string }
  /** With no `counterexample`, the lock declares or tells less than the exercise asks. */
  | { status: "failed"; message: string; counterexample?: Run | undefined }
  /** `limits` are what still breaks it, and would break any lock of its design. */
  | { status: "passed"; trials: number; limits: Finding[] };

/** `source` is the text that was graded.  */
export type ExerciseState = Grade & { id: string; source: string };

/** A claim about a run. Every field that is given must be true of it. */
export interface Condition {
  /** Each of these checks fires. */
  shows?: CheckName[];
  /** None of these does. */
  lacks?: CheckName[];
  verdict?: Run["verdict"];
  /** The worst blame among the findings. */
  blame?: Finding["blame"];
  grants?: number;
}

interface Choice {
  text: string;
  /** What the run must show for this choice to be right. */
  when: Condition;
}

export interface LessonRun {
  /** Unique within its lesson. */
  id: string;
  label: string;
  request: RunRequest;
  /** What the lesson's text says of this run. A test holds the run to it. */
  claim: Condition;
}

/**
 * Plain data. `workshop/lessons/index.ts` exports the course as `LESSONS`. In its texts a blank line ends a
 * paragraph, and `code`, *emphasis* and [a link to a run](its-id) are written as in Markdown.
 */
export interface Lesson {
  /** Lower-case letters, digits and hyphens. */
  id: string;
  title: string;
  setting: string;
  runs: LessonRun[];
  /** `run` is an id from `runs`. Exactly one choice must be true of it. */
  predict: { question: string; run: string; choices: Choice[] };
  explanation: string;
  /** Where people disagree, each side's case. */
  sides?: { name: string; text: string }[];
  fix: { text: string; run?: string };
  /** Whether its runs are also shown as a table of locks by scenarios. */
  compares?: boolean;
}

export interface PlayedLesson {
  id: string;
  /** By the id of each of the lesson's runs. */
  runs: Record<string, Run>;
  /** The index of the choice that the run bore out. */
  answer: number;
}
