import { Refusal } from "../refusal.js";
import type { ServerState } from "../state.js";
import type { Invocation } from "./command.js";

export const READ_ONLY = new Refusal("READONLY You can't write against a read only replica.");
export const OUT_OF_MEMORY = new Refusal("OOM command not allowed when used memory > 'maxmemory'.");
const LOADING = new Refusal("LOADING Redis is loading the dataset in memory");

/** A script that declares flags is judged by them before it starts. Any other is stopped at the command that offends. */
function effectsOf({ command, args }: Invocation, server: ServerState): { writes: boolean; denyOom: boolean } {
  const flags = command.scriptFlags?.(server, args);
  if (flags === undefined) return command;
  const writes = !flags.includes("no-writes");
  return { writes, denyOom: writes && !flags.includes("allow-oom") };
}

/** Throws the error that the server's state gives these calls: one command, or EXEC with its queue. */
export function checkState(server: ServerState, calls: readonly Invocation[]): void {
  const error = server.lastingError;
  if (error === "READONLY" && calls.some((call) => effectsOf(call, server).writes)) throw READ_ONLY;
  if (error === "OOM" && calls.some((call) => effectsOf(call, server).denyOom)) throw OUT_OF_MEMORY;
  if (error === "LOADING" && calls.some(({ command }) => !command.whileLoading)) throw LOADING;
}
