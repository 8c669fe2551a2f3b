import { relative, sep } from "node:path";
import { type CodeSite, packageOf, type SourceLine } from "../model/source.js";
import { shortened } from "../model/words.js";
import { HIDDEN, type Mask } from "../system/mask.js";
import { groupsOf } from "../trial/spans.js";
import type { CodeMap, Original } from "./code-map.js";

const LINES_BEFORE = 1;
const LINES_AFTER = 1;
const LONGEST_LINE = 160;

const PASSWORD_IN_URL = /(?<=:\/\/[^\s/:@]*:)[^\s"'`]+(?=@)/g;
const SECRET_NAME = String.raw`(?:pass|pwd|_pw\b|\bpw\b|secret|auth|credential|api_?key|token)\w*["'\]]*`;
/** A string that is assigned to such a name, with or without a type, passed to it, or its default. */
const NAMED_SECRET = new RegExp(
  String.raw`(?<=${SECRET_NAME}\s*(?::|(?::[\w |]+)?=|\?\?|\|\||\()\s*(["'\x60]))(?:\\.|(?!\1).)+(?=\1)`,
  "gi",
);

/** A report is passed around more freely than the code that it quotes. */
const withoutSecrets: Mask = (line) => line.replace(PASSWORD_IN_URL, HIDDEN).replace(NAMED_SECRET, HIDDEN);

export const pathOf = (file: string): string => relative(process.cwd(), file).replaceAll(sep, "/");

const sourceOf = ({ file, line }: Original): SourceLine => ({ file: pathOf(file), line });

const placeOf = ({ file, line, column }: Original): string => `${file}:${line}:${column}`;

const functionOf = (frame: Original): string => (frame.name ? `${frame.file} ${frame.name}` : placeOf(frame));

/** A stack, innermost first, and which command it led to. */
export interface Sending {
  stack: Original[];
  step: string;
}

/** The functions with a line through which different callers send different commands. That says nothing of any one of them. */
export function helpersAmong(
  sendings: readonly Sending[],
  known: ReadonlySet<string> = new Set(),
): ReadonlySet<string> {
  // From the inside out: only a helper's caller can be one too.
  const uses = sendings.flatMap(({ stack, step }) => {
    const [frame, ...callers] = stack.filter((one) => !known.has(functionOf(one)));
    return frame ? [{ frame, step, callers: callers.map(placeOf).join() }] : [];
  });
  const found = groupsOf(uses, ({ frame }) => placeOf(frame)).filter((ofLine) => {
    const [first = [], ...others] = groupsOf(ofLine, ({ callers }) => callers).map((alike) =>
      alike.map(({ step }) => step),
    );
    return others.some((steps) => !steps.some((step) => first.includes(step)));
  });
  return found.length === 0
    ? known
    : helpersAmong(sendings, new Set([...known, ...found.map(([{ frame }]) => functionOf(frame))]));
}

export function siteOf(
  stack: readonly [Original, ...Original[]],
  helpers: ReadonlySet<string>,
  map: CodeMap,
): CodeSite {
  const focus = stack.find((frame) => !helpers.has(functionOf(frame))) ?? stack[0];
  const own = packageOf(focus.file) && stack.find(({ file }) => !packageOf(file));
  const from = Math.max(1, focus.line - LINES_BEFORE);
  const lines = map.linesOf(focus.file).slice(from - 1, focus.line + LINES_AFTER);
  return {
    source: sourceOf(stack[0]),
    focus: sourceOf(focus),
    from,
    lines: lines.map((line) => shortened(withoutSecrets(line).trimEnd(), LONGEST_LINE)),
    ...(own && { calledFrom: sourceOf(own) }),
  };
}
