import type { RequestReader } from "../../source/traced-history.js";
import { isHandshake } from "./handshake.js";
import { CommandReader } from "./resp.js";

/** Bytes that begin in the middle of a command are no command. */
function commandsInBytes(bytes: string): string[][] {
  try {
    return [...new CommandReader().feed(bytes)].filter((args) => !isHandshake(args));
  } catch {
    return [];
  }
}

export const requests: RequestReader = {
  commandsIn: (words) => (isHandshake(words) ? [] : [words]),
  commandsInBytes,
  // A client may choose between a script's text and its digest as late as when it writes.
  identity: ([name = "", ...rest]) =>
    (/^eval/i.test(name) ? ["eval", ...rest.slice(1)] : [name.toLowerCase(), ...rest]).join("\0"),
};
