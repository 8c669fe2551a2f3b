import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../lab/model/errors.js";
import { packagePath } from "../../lab/system/paths.js";

export const INDEX = "index.html";

/** The built page, by file name. */
export function readPageFiles(): Map<string, Buffer<ArrayBuffer>> {
  const folder = packagePath("dist/workshop/page");
  if (!existsSync(join(folder, INDEX))) throw new UsageError('The workshop\'s page is not built. Run "npm run build".');
  return new Map(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
}
