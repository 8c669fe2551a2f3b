import { createReadStream, existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { messageOf, UsageError } from "../model/errors.js";
import { replayCommand, YOUR_COMMAND } from "../model/replay-command.js";
import type { SavedPlan } from "../model/report.js";
import { parseJsonOrExplain } from "../model/schemas/parse.js";
import { savedPlanSchema } from "../model/schemas/saved-plan.js";
import { YOUR_VALUE } from "../model/secrets.js";
import { decodeText } from "../system/decode.js";

const MAX_MEGABYTES = 16;
const WAY_OUT = 'Give a .plan.json file that "locklab run" or "locklab test" saved.';

export async function readSavedPlan(path: string): Promise<SavedPlan> {
  const bytes = await buffer(createReadStream(path, { end: MAX_MEGABYTES * 2 ** 20 })).catch((error) => {
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}. ${WAY_OUT}`);
  });
  if (bytes.length > MAX_MEGABYTES * 2 ** 20)
    throw new UsageError(`${path} is over ${MAX_MEGABYTES} MB, the limit for a plan. ${WAY_OUT}`);
  return parseJsonOrExplain(savedPlanSchema, decodeText(bytes), path, "plan", WAY_OUT);
}

/** The plan's variables, and over them those that are given now. */
export function envOfSavedPlan(
  { lock }: SavedPlan,
  path: string,
  given: Record<string, string>,
): Record<string, string> {
  const env = { ...lock.env, ...given };
  const flags = Object.keys(env).flatMap((name) => (env[name] === YOUR_VALUE ? `--env ${name}=…` : []));
  if (flags.length === 0) return env;
  throw new UsageError(
    `${path} holds no more of a variable than an address, as the rest may be a secret. Give ${flags.join(" ")} again.`,
  );
}

/** The name or the file of the lock that a plan was saved with. */
export function lockOfSavedPlan({ lock }: SavedPlan, path: string): string {
  if (lock.exec !== undefined) {
    const command = replayCommand(path, YOUR_COMMAND);
    throw new UsageError(
      `${path} was saved with --exec, and the lab runs no command out of a file. Give it again: ${command}`,
    );
  }
  if (lock.file === undefined) return lock.name;
  const file = [resolve(dirname(path), lock.fileFromPlan ?? lock.file), lock.file].find(existsSync);
  if (file) return file;
  throw new UsageError(`${path} was saved with the lock file ${lock.file}, which is not there. Name it with --lock.`);
}
