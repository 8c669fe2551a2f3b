/** A line and a column in a bundle, both from 1, and the name of the function there if it has one. */
export type Position = [line: number, column: number, name?: string];

const DEPTH = 30;

const asFrames = (_: Error, frames: NodeJS.CallSite[]): NodeJS.CallSite[] => frames;

/** Putting a stack into words would be most of a trace's cost. Some V8s do it as one is taken, and others as it is read. */
function unformatted<Value>(depth: number, use: () => Value): Value {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = asFrames;
  Error.stackTraceLimit = depth;
  const value = use();
  Error.prepareStackTrace = prepareStackTrace;
  Error.stackTraceLimit = stackTraceLimit;
  return value;
}

const newError = (): Error => new Error();

/** Three frames of its own stand first, and an interceptor's two follow. */
const CALLER = 5;

export const stackHere = (): Error => unformatted(DEPTH, newError);

const framesOf = (stack: Error): NodeJS.CallSite[] => unformatted(0, () => Object(stack).stack);

/** The frames in the bundle, innermost first: those that were running, or with `awaiting` those that wait for them. */
export const positionsIn = (stack: Error, bundleFile: string, awaiting = false): Position[] =>
  framesOf(stack)
    .filter((frame) => frame.getFileName() === bundleFile && frame.isAsync() === awaiting)
    .map((frame) => [frame.getLineNumber() ?? 0, frame.getColumnNumber() ?? 0, frame.getFunctionName() ?? ""]);

/** Where the bundle's code made an error, whose stack it may have read already. */
export function thrownAt(error: unknown, bundleFile: string): Position[] {
  return String(Object(error).stack)
    .split("\n")
    .flatMap((frame): Position[] => {
      const [, line, column] = /:(\d+):(\d+)\)?$/.exec(frame) ?? [];
      return line && /^ {4}at (?!async )/.test(frame) && frame.includes(`${bundleFile}:`)
        ? [[Number(line), Number(column)]]
        : [];
    });
}

/** The file that called an intercepted method. Its interceptor must ask directly. */
export const callersFile = (): string => framesOf(unformatted(CALLER + 1, newError))[CALLER]?.getFileName() ?? "";

/** For a stack taken as a promise was made: whether the bundle made it by `await`, and not through `then` or the like. */
export function isAwait(stack: Error, bundleFile: string): boolean {
  const files = framesOf(stack).map((frame) => frame.getFileName());
  return files[files.findIndex((file, index) => isHook(files[index - 1]) && !isHook(file))] === bundleFile;
}

const isHook = (file: string | null | undefined): boolean => /^node:internal\/(async|promise)_hooks$/.test(file ?? "");
