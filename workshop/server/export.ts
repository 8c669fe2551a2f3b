import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { messageOf, UsageError } from "../../lab/model/errors.js";
import { parseJsonOrExplain } from "../../lab/model/schemas/parse.js";
import type { Lab } from "../../lab/runner/lab.js";
import { catalogueOf } from "./catalogue.js";
import { readPageFiles } from "./page-files.js";
import { playLesson } from "./play-lesson.js";
import { Playground } from "./playground.js";

/** The digest of each file that an export wrote. A file that no longer matches has been edited, and is not ours. */
const MANIFEST = "locklab-export.json";
const manifestSchema = z.strictObject({ format: z.literal(1), sha256: z.record(z.string(), z.string()) });
const WAY_OUT = "Nothing was written. Move it, or choose another folder.";

type Files = Map<string, Buffer | string>;

const digestOf = (content: Buffer | string): string => createHash("sha256").update(content).digest("hex");
const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

function earlierDigests(folder: string): Record<string, string> {
  const path = join(folder, MANIFEST);
  if (!entryAt(path)) return {};
  return parseJsonOrExplain(manifestSchema, readFileSync(path, "utf8"), path, "record of an export", WAY_OUT).sha256;
}

function writeOver(folder: string, files: Files): void {
  const earlier = earlierDigests(folder);
  const digests = Object.fromEntries([...files].map(([name, content]) => [name, digestOf(content)]));
  for (const name of files.keys()) {
    const path = join(folder, name);
    const entry = entryAt(path);
    if (entry && !(entry.isFile() && [earlier[name], digests[name]].includes(digestOf(readFileSync(path)))))
      throw new UsageError(`${path} is already there, and is not as locklab wrote it. ${WAY_OUT}`);
  }
  const manifest = JSON.stringify({ format: 1, sha256: { ...earlier, ...digests } }, null, 2);
  for (const [name, content] of new Map(files).set(MANIFEST, manifest)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** Writes the page and every lesson's runs as static files, and gives the number of lessons. */
export async function exportWorkshop(lab: Lab, folder: string): Promise<number> {
  const files: Files = readPageFiles();
  const playground = await Playground.load(lab);
  const catalogue = catalogueOf(playground, { mode: "exported", folder: null });
  files.set("api/catalogue.json", JSON.stringify(catalogue));
  for (const lesson of catalogue.lessons)
    files.set(`api/lessons/${lesson.id}.json`, JSON.stringify(await playLesson(lesson, playground)));
  try {
    writeOver(folder, files);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(`The lessons cannot be written to ${folder}: ${messageOf(error)}. Choose another folder.`);
  }
  return catalogue.lessons.length;
}
