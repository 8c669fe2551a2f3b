import type { Damage } from "../model/cost.js";

export interface Explanation {
  summary: string;
  promise: string;
  /** Where the history shows that the usual cure for its cause does not fit this lock. */
  fix?: string | undefined;
  /** What it did to the protected resource. */
  damage?: Damage | undefined;
  /** The last line of the story, and whose it is. */
  climax: { client?: string | undefined; text: string };
  /** What the story would not tell by itself. */
  asides?: { time: number; client: string; text: string }[];
  /** Whose doings the story tells, and from when. */
  clients: string[];
  since: number;
}
