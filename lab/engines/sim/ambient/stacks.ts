import { patch } from "./patch.js";

/** Redis clients make an Error for every refusal, and only a traced trial reads the stacks. */
export function skipStackTraces(): void {
  const { captureStackTrace, prepareStackTrace, stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  // Code that sets its own formatter does read them, often to find the file that called it.
  let formatter = prepareStackTrace;
  Object.defineProperty(Error, "prepareStackTrace", {
    configurable: true,
    get: () => formatter,
    set(value) {
      if (value === prepareStackTrace) Error.stackTraceLimit = 0;
      else Error.stackTraceLimit ||= stackTraceLimit;
      formatter = value;
    },
  });
  patch(Error, "captureStackTrace", (_actor, target: Error, above?: () => void) => {
    if (Error.stackTraceLimit > 0) return captureStackTrace(target, above);
    Object.defineProperty(target, "stack", { value: `Error: ${target.message}`, writable: true, configurable: true });
  });
}
