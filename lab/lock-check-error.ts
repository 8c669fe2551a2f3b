import type { Report } from "./model/report.js";

/** A check found something past its gate, or was inconclusive. Its message has the story, the line of code and the seed. */
export class LockCheckError extends Error {
  override name = "LockCheckError";
  declare readonly report: Report;

  constructor(message: string, report: Report) {
    super(message);
    // Not enumerable, or test runners would print all of it.
    Object.defineProperty(this, "report", { value: report });
  }
}
