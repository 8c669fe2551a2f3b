import { faultClause } from "../explain/fault-words.js";
import { codeEventsOf, type Suspect, suspect, thrower } from "../explain/suspects.js";
import type { CrashEvent, CrashKind } from "../model/history.js";
import { capitalised, shortened } from "../model/words.js";
import type { Trial } from "../trial/trial.js";
import { bugUnlessExcused } from "./blame.js";
import type { Check } from "./detection.js";

const WAYS: Record<CrashKind, string> = {
  "uncaught-exception": "an uncaught exception",
  "unhandled-rejection": "an unhandled rejection",
  "unhandled-error-event": 'an "error" event that nothing listens to',
  "process-exit": "a call to exit",
};

function suspectOf({ client, how, time }: CrashEvent, trial: Trial): Suspect | undefined {
  if (how === "process-exit") return suspect(codeEventsOf(client, "exit", trial)[0], "the call that ended the process");
  const thrown = thrower(client, time, trial);
  if (how !== "unhandled-error-event" || thrown?.event.kind === "throw") return thrown;
  // With several connections, the lab cannot tell whose error it was.
  const opened = codeEventsOf(client, "connect", trial);
  const which = opened.every(({ site }) => site === opened[0]?.site) ? "the connection" : "one of the connections";
  return suspect(opened[0], `where ${client} opened ${which}`);
}

/** The lock's code killed its own process. */
export const crash: Check = (trial) =>
  trial.crashes.map((event) => ({
    ...bugUnlessExcused(trial, "crash", event.how, event.time),
    explain() {
      const { client, how, message, time } = event;
      const culprit = suspectOf(event, trial);
      const fault = trial
        .faultsOn(client)
        .findLast(({ start, fault }) => start <= time && fault.kind !== "work-throws");
      // Of a program the lab sees only the end, which may be a panic or an exception as well.
      const isProgram = how === "process-exit" && !message.startsWith("process.");
      const what = isProgram
        ? `${client}'s process ended (${message}). Its standard error may say why.`
        : `the lock's code ended ${client}'s process with ${WAYS[how]}: "${shortened(message, 200)}"`;
      return {
        summary: capitalised(fault ? `${faultClause(fault, trial.lock.nodes)}, and ${what}` : what),
        promise: "A lock reports trouble to its caller, and does not take the process down.",
        climax: { client, text: isProgram ? "crashes" : `crashes with ${WAYS[how]}`, event: culprit?.event },
        suspect: culprit,
        clients: [client],
        since: trial.calls.findLast((call) => call.client === client)?.began.time ?? 0,
      };
    },
  }));
