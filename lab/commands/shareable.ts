import type { History, HistoryEvent } from "../model/history.js";
import { WORK_ERROR } from "../model/history.js";
import { YOUR_COMMAND } from "../model/replay-command.js";
import type { Result } from "../model/report.js";
import type { CodeFrame } from "../model/source.js";
import { type Mask, maskOf } from "../system/mask.js";

function maskedEvent(event: HistoryEvent, mask: Mask): HistoryEvent {
  if (event.type === "crash") return { ...event, message: mask(event.message) };
  const isLocksError = event.type === "return" && event.error !== undefined && event.error !== WORK_ERROR;
  return isLocksError ? { ...event, error: mask(event.error ?? "") } : event;
}

/** A result with nothing of its `--exec` command or its variables, even where the lock's own messages repeat them. */
export function shareable(result: Result): Result {
  const { exec, env } = result.subject;
  const command = exec === YOUR_COMMAND ? undefined : exec;
  if (command === undefined && Object.keys(env).length === 0) return result;
  const mask = maskOf(command ?? "", env);
  // The lab's own words come first, and the lock's after a colon or in quotes.
  const inQuotes: Mask = (text) => text.replace(/(["`]|: ).*/s, mask);
  const maskedCode = <Frame extends CodeFrame>(frame: Frame): Frame => ({
    ...frame,
    lines: frame.lines.map((line) => line.replace(/["'`].*/s, mask)),
  });
  const maskedHistory = (history: History): History => {
    const { events, problem, trace } = history;
    return {
      ...history,
      events: events.map((event) => maskedEvent(event, mask)),
      ...(trace && { trace: { ...trace, sites: trace.sites.map(maskedCode) } }),
      ...(problem && { problem: { ...problem, message: inQuotes(problem.message) } }),
    };
  };
  // Findings of one trial share its history.
  const histories = new Map<History, History>();
  const findings = result.findings.map((finding) => {
    const { summary, story, code, reason, history: original } = finding;
    const history = histories.get(original) ?? maskedHistory(original);
    histories.set(original, history);
    return {
      ...finding,
      summary: inQuotes(summary),
      story: story.map((line) => ({ ...line, text: inQuotes(line.text) })),
      ...(code && { code: maskedCode(code) }),
      ...(reason && { reason: inQuotes(reason) }),
      history,
    };
  });
  const { reason, errors, notes, keptHistory, advice } = result;
  return {
    ...result,
    ...(exec && { exec: YOUR_COMMAND }),
    ...(reason && { reason: inQuotes(reason) }),
    ...(errors && { errors: errors.map(mask) }),
    ...(keptHistory && { keptHistory: maskedHistory(keptHistory) }),
    ...(advice?.failed && {
      advice: { ...advice, failed: { ...advice.failed, reason: inQuotes(advice.failed.reason) } },
    }),
    notes: notes.map((note) => note.replace(/".*/s, mask)),
    findings,
  };
}
