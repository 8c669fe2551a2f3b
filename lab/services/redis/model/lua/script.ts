import { createHash } from "node:crypto";
import type { Reply } from "../../resp.js";
import { Refusal } from "../refusal.js";
import type { Rand48 } from "./random.js";

export interface Script {
  readonly sha: string;
  /** The source without its shebang, but with its lines where they were. */
  readonly body: string;
  /** Only a script with a shebang has them, even if it names none. */
  readonly flags: readonly string[] | undefined;
}

/** What one run of a script may reach. */
export interface ScriptHost {
  call(args: string[]): Reply;
  lacks(what: string): void;
  /** The protocol in which the script sees replies. */
  protocol: 2 | 3;
  readonly random: Rand48;
}

export const FLAGS = ["no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"];

export function sha1(bytes: string): string {
  return createHash("sha1").update(bytes, "latin1").digest("hex");
}

export function parseScript(source: string): Script {
  const sha = sha1(source);
  if (!source.startsWith("#!")) return { sha, body: source, flags: undefined };
  const end = source.indexOf("\n");
  if (end < 0) throw new Refusal("ERR Invalid script shebang");
  const [engine, ...options] = source.slice(0, end).trim().split(/\s+/);
  if (engine !== "#!lua") throw new Refusal(`ERR Unexpected engine in script shebang: ${engine}`);
  return { sha, body: source.slice(end), flags: options.flatMap(parseFlags) };
}

/** A damaged shebang declares nothing. It is refused later, when the script is to run. */
export function declaredFlags(source: string): Script["flags"] {
  try {
    return parseScript(source).flags;
  } catch (thrown) {
    if (thrown instanceof Refusal) return undefined;
    throw thrown;
  }
}

function parseFlags(option: string): string[] {
  if (!option.startsWith("flags=")) throw new Refusal(`ERR Unknown lua shebang option: ${option}`);
  const flags = option === "flags=" ? [] : option.slice("flags=".length).split(",");
  const unknown = flags.find((flag) => !FLAGS.includes(flag));
  if (unknown !== undefined) throw new Refusal(`ERR Unexpected flag in script shebang: ${unknown}`);
  return flags;
}
