import { messageOf } from "../model/errors.js";
import type { CrashKind } from "../model/history.js";

/** Node tags the error that it throws for an `error` event with no listener. */
function cameFromEmitter(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if ("code" in error && error.code === "ERR_UNHANDLED_ERROR") return true;
  return Object.getOwnPropertySymbols(error).some((symbol) => symbol.description === "kEnhanceStackBeforeInspector");
}

/** How an error that nobody caught would end a process. */
export function describeCrash(
  error: unknown,
  origin: NodeJS.UncaughtExceptionOrigin,
): { how: CrashKind; message: string } {
  const message = messageOf(error);
  if (cameFromEmitter(error)) return { how: "unhandled-error-event", message };
  return { how: origin === "unhandledRejection" ? "unhandled-rejection" : "uncaught-exception", message };
}
