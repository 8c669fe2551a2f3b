import { faultClause } from "../explain/fault-words.js";
import type { CrashKind } from "../model/history.js";
import { capitalised, shortened } from "../model/words.js";
import { bugUnlessExcused } from "./blame.js";
import type { Check } from "./detection.js";

const WAYS: Record<CrashKind, string> = {
  "uncaught-exception": "an uncaught exception",
  "unhandled-rejection": "an unhandled rejection",
  "unhandled-error-event": 'an "error" event that nothing listens to',
  "process-exit": "a call to exit",
};

/** The lock's code killed its own process. */
export const crash: Check = (trial) =>
  trial.crashes.map(({ client, how, message, time }) => ({
    ...bugUnlessExcused(trial, "crash", how, time),
    explain() {
      const fault = trial.faultsTouching(client).findLast(({ start }) => start <= time);
      const what = `the lock's code ended ${client}'s process with ${WAYS[how]}: "${shortened(message, 200)}"`;
      return {
        summary: capitalised(fault ? `${faultClause(fault, trial.lock.nodes)}, and ${what}` : what),
        promise: "A lock reports trouble to its caller, and does not take the process down.",
        climax: { client, text: `crashes with ${WAYS[how]}` },
        clients: [client],
        since: trial.calls.findLast((call) => call.client === client)?.began.time ?? 0,
      };
    },
  }));
