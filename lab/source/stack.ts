/** A line and a column in a bundle, both from 1, and the name of the function there if it has one. */
export type Position = [line: number, column: number, name?: string];

const DEPTH = 50;

/** V8 puts a stack into words only when it is read, so taking one is cheap. */
export function stackHere(): Error {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = DEPTH;
  const here = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return here;
}

/** The frames in the bundle, innermost first. None unless the bundle's code was running, and not just awaiting. */
export function positionsIn(error: unknown, bundleFile: string): Position[] {
  const frames = String(Object(error).stack)
    .split("\n")
    .filter((frame) => frame.startsWith("    at ") && frame.includes(`${bundleFile}:`));
  if (frames[0]?.startsWith("    at async ")) return [];
  return frames.flatMap((frame): Position[] => {
    const [, line, column] = /:(\d+):(\d+)\)?$/.exec(frame) ?? [];
    const name = /^ {4}at (?:async )?(?:\S+\.)?([\w$#]+) (?:\[as .*?\] )?\(/.exec(frame)?.[1] ?? "";
    return line ? [[Number(line), Number(column), name]] : [];
  });
}

/** The frame that called an intercepted method, in a stack that its interceptor took. */
export const callerIn = ({ stack = "" }: Error): string => stack.split("\n")[4] ?? "";

/** For a stack taken as a promise was made: whether the bundle made it by `await`, and not through `then` or the like. */
export function isAwait({ stack = "" }: Error, bundleFile: string): boolean {
  const frames = stack.split("\n");
  const hook = frames.findLastIndex((frame) => /promiseInitHook|promise_hooks/.test(frame));
  return frames[hook + 1]?.includes(`${bundleFile}:`) === true;
}
