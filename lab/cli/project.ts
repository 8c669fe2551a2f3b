import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { messageOf, UsageError } from "../model/errors.js";
import { parseOrExplain } from "../model/schemas/parse.js";
import { decodeText } from "../system/decode.js";

const WAY_OUT = "Mend it, and try again.";

const ranges = z.record(z.string(), z.string()).optional();
const manifestSchema = z.object({
  version: z.string().optional(),
  type: z.string().optional(),
  dependencies: ranges,
  devDependencies: ranges,
  optionalDependencies: ranges,
  peerDependencies: ranges,
});

function readManifest(path: string): z.infer<typeof manifestSchema> {
  let json: unknown;
  try {
    json = JSON.parse(decodeText(readFileSync(path)));
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}. ${WAY_OUT}`);
  }
  return parseOrExplain(manifestSchema, json, `${path} is not a valid package.json`, WAY_OUT);
}

export function findUp(folder: string, file: string): string | undefined {
  if (existsSync(join(folder, file))) return join(folder, file);
  return dirname(folder) === folder ? undefined : findUp(dirname(folder), file);
}

export type Project = ReturnType<typeof nearestProject>;

/** The user's npm package. */
export function nearestProject() {
  const path = findUp(process.cwd(), "package.json");
  if (!path)
    throw new UsageError(
      'There is no package.json here or above. Go to your project, or run "npm init". For a lock that is not in Node, add --lang python, go or java.',
    );
  const { type, peerDependencies, optionalDependencies, devDependencies, dependencies } = readManifest(path);
  const ranges = { ...peerDependencies, ...optionalDependencies, ...devDependencies, ...dependencies };
  const folder = dirname(path);
  const installedManifest = (name: string) => findUp(folder, join("node_modules", name, "package.json"));
  return {
    folder,
    isCommonJs: type !== "module",
    dependsOn: (name: string): boolean => Object.hasOwn(ranges, name),
    hasInstalled: (name: string): boolean => installedManifest(name) !== undefined,
    /** Of the installed version, since a range may be `latest` or `catalog:`. Failing that, of the range. */
    majorOf(name: string): number {
      const installed = installedManifest(name);
      const version = installed ? readManifest(installed).version : ranges[name];
      return Number(/\d+/.exec(version ?? "")?.[0]);
    },
  };
}
