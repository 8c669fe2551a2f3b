import { plain } from "./plain.js";

const inOctal = (character: string): string =>
  [...new TextEncoder().encode(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");

/** One word of a command line, on one line, which `plain` leaves as it is. */
export function shellWord(word: string): string {
  if (/^[\p{L}\p{N}_./:@][\p{L}\p{N}_./:@-]*$/u.test(word)) return word;
  if (plain(word) === word) return `'${word.replaceAll("'", "'\\''")}'`;
  const isSafe = (character: string): boolean => plain(character) === character && !"'\\!".includes(character);
  return `$'${[...word].map((character) => (isSafe(character) ? character : inOctal(character))).join("")}'`;
}

/** What a saved file has in place of an `--exec` command, any part of which may be a secret. */
export const YOUR_COMMAND = "<the command that starts your lock>";

/** What to paste into a shell. `exec` is the command of a lock in any language. */
export const replayCommand = (path: string, exec?: string): string =>
  `locklab replay ${shellWord(path.replace(/^-/, "./-"))}${exec === undefined ? "" : ` --exec ${shellWord(exec)}`}`;
