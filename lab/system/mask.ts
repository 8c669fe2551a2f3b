import { existsSync } from "node:fs";
import { basename, normalize } from "node:path";
import { parse } from "shell-quote";
import which from "which";

/** Takes out of a text whatever it repeats of a command or of variables. */
export type Mask = (text: string) => string;

export const HIDDEN = "***";
/** Quoting, escaping and URL-encoding change a secret's punctuation, and leave its runs of letters and digits. */
const RUN = /[\p{L}\p{N}]+/gu;
const SHORTEST_RUN = 3;
/** A text may hold a secret cut short, or joined to something else. So much of one gives it away. */
const TELLING_LENGTH = 6;

const runsOf = (text: string): string[] => text.match(RUN) ?? [];

/** Such as `lock`, `etcd3` or `RedisLock`: what a path or a setting has in common with any message. */
const isOrdinary = (run: string): boolean =>
  run.length < TELLING_LENGTH || (run.length <= 12 && /^([A-Z]?[a-z]{2,})+$/.test(run));

const slicesOf = (run: string): string[] =>
  Array.from({ length: Math.max(1, run.length - TELLING_LENGTH + 1) }, (_, at) =>
    run.slice(at, at + TELLING_LENGTH).toLowerCase(),
  );

/** With the values of the variables that the shell would fill in. */
function wordsOf(command: string): string[] {
  const filledIn = [...command.matchAll(/\$\{?(\w+)/g)].flatMap(([, name = ""]) => process.env[name] ?? []);
  // The parser throws at a brace that is not closed, and would quote what follows it.
  const parsed = parse(command.replaceAll("${", "$"), process.env);
  const whole = parsed.flatMap((word) => (typeof word === "string" ? word : "pattern" in word ? word.pattern : []));
  const values = whole.map((word) => word.slice(word.indexOf("=") + 1));
  // A quoted word may be a command in its turn, as after `sh -c`.
  const inner = whole.filter((word) => /\s/.test(word) && word.length < command.length).flatMap(wordsOf);
  return [...new Set([...command.split(/[\s'"`=;&|<>()]+/), ...values, ...inner, ...filledIn])].filter(Boolean);
}

function hiding(wholes: string[], runs: string[]): Mask {
  const isLong = (whole: string): boolean =>
    whole.length >= TELLING_LENGTH || (whole.length > SHORTEST_RUN && runsOf(whole)[0] !== whole);
  const longestFirst = wholes.filter(isLong).sort((first, second) => second.length - first.length);
  const secrets = [...runs, ...wholes.filter((whole) => !isLong(whole))].filter((run) => run.length >= SHORTEST_RUN);
  const slices = new Set(secrets.flatMap(slicesOf));
  function masked(run: string, at: number, text: string): string {
    const isCutShort = text[at + run.length] === "…" && secrets.some((secret) => secret.startsWith(run));
    return isCutShort || slicesOf(run).some((slice) => slices.has(slice)) ? HIDDEN : run;
  }
  return (text) => longestFirst.reduce((rest, whole) => rest.replaceAll(whole, HIDDEN), text).replace(RUN, masked);
}

const unusualRunsOf = (words: string[]): string[] => words.flatMap(runsOf).filter((run) => !isOrdinary(run));

/** A variable's value but for the places of a server's address, and each setting in what is left. */
function settingsIn(value: string): string[] {
  const pieces = value.split(/\{(?:url|host|port)\}/).map((piece) => piece.replace(/^[a-z+]+:\/\//, ""));
  return pieces.length === 1
    ? [value]
    : pieces.flatMap((piece) => [
        piece,
        ...piece.split(/[\s"',:;=&?@/{}]+/).filter((part) => part.length >= TELLING_LENGTH),
      ]);
}

/** `@FILE` is how Java and others take arguments from a file. */
const pathIn = (word: string): string => word.replace(/^@/, "");

const isShortWord = (text: string): boolean => text.length < TELLING_LENGTH && /^[a-z]+$/.test(text);

/** No name or place tells a secret from the rest, so every word counts as one. */
export function maskOf(command: string, env: Record<string, string>): Mask {
  const words = wordsOf(command);
  const paths = words.map(pathIn).filter((path) => existsSync(path));
  // Nor must `java` take that out of `java.lang`.
  const isProgram = (word: string): boolean =>
    command.startsWith(`${word} `) && isShortWord(word) && which.sync(word, { nothrow: true }) !== null;
  const others = words.filter((word) => !paths.includes(pathIn(word)) && !isProgram(word));
  // A program called `lock` must not take that word out of every message.
  const pathNames = paths.flatMap((path) => [normalize(path), basename(path)]).filter((name) => !isShortWord(name));
  const values = Object.values(env);
  return hiding(
    [...others, ...pathNames, ...values.flatMap(settingsIn)],
    [...others.flatMap(runsOf), ...unusualRunsOf([...paths, ...values])],
  );
}

/** For the name that a program gives its lock, which may well share a word with its path or its arguments. */
export const nameMaskOf = (command: string, env: Record<string, string>): Mask =>
  hiding([], unusualRunsOf([...wordsOf(command), ...Object.values(env)]));
