import type { Damage } from "../model/cost.js";
import type { CommandEvent } from "../model/history.js";
import type { CodeEvent } from "../model/source.js";
import type { Suspect } from "./suspects.js";

/** A line of a story, with the command or the event in the lock's code that it tells of. */
export interface StoryMoment {
  time: number;
  client?: string | undefined;
  text: string;
  command?: CommandEvent | undefined;
  event?: CodeEvent | undefined;
}

/** The line that tells of a command, as its client's and when it ran. */
export const momentOf = (command: CommandEvent, text: string): StoryMoment => ({
  time: command.time,
  client: command.client,
  text,
  command,
});

export interface Explanation {
  summary: string;
  promise: string;
  /** Where the history shows that the usual cure for its cause does not fit this lock. */
  fix?: string | undefined;
  /** What it did to the protected resource. */
  damage?: Damage | undefined;
  /** The last line of the story, and whose it is. */
  climax: Omit<StoryMoment, "time">;
  /** The line of the lock to look at first. */
  suspect: Suspect | undefined;
  /** What the story would not tell by itself. */
  asides?: StoryMoment[] | undefined;
  /** Whose doings the story tells, and from when. */
  clients: string[];
  since: number;
}
