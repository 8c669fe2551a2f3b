import { afterEach, expect, it, vi } from "vitest";
import { ProgressBar } from "../../../lab/cli/progress.js";
import { Job } from "../../../lab/commands/job.js";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

it("writes no line to a log for short work, ever fewer for long work, and none once it has stopped", () => {
  vi.useFakeTimers();
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  const job = new Job();
  const bar = new ProgressBar(job);
  job.emit("progress", "searching", 0.25);
  vi.advanceTimersByTime(9_999);
  expect(logged).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  job.emit("progress", "searching", 1);
  vi.advanceTimersByTime(59_999);
  bar.stop();
  vi.advanceTimersByTime(1_000_000);
  expect(logged.mock.calls.flat()).toEqual([
    "Still searching, and 25% done after 10 seconds.",
    "Done searching, and still finishing up after 30 seconds.",
  ]);
});
