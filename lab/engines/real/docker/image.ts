import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { messageOf, UsageError } from "../../../model/errors.js";
import { packagePath } from "../../../system/paths.js";
import type { Docker } from "./daemon.js";

export interface BaseImage {
  /** Names another image, in the environment and in the Dockerfile alike. */
  variable: string;
  name: string;
}

/** With a registry in its name, Testcontainers puts no mirror's prefix before it. */
const OWN_IMAGE = "localhost/locklab-servers";

/** It pins the images that every service needs. */
const MAIN_DOCKERFILE = "Dockerfile";

const recipeOf = (dockerfile: string): string => readFileSync(packagePath(dockerfile), "utf8");

/** The makers' images that the lab's is made of. */
export function baseImages(dockerfile = MAIN_DOCKERFILE): BaseImage[] {
  const pins = recipeOf(dockerfile) + recipeOf(MAIN_DOCKERFILE);
  return [...recipeOf(dockerfile).matchAll(/^ARG (\w+)/gm)].map(([, variable = ""]) => ({
    variable,
    name: process.env[variable] || (new RegExp(`^ARG ${variable}=(\\S+)`, "m").exec(pins)?.[1] ?? ""),
  }));
}

/** The name that an image is pulled by: one of Docker Hub's gets TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX. */
export const pulledName = ({ testcontainers }: Docker, name: string): string =>
  testcontainers.ImageName.fromString(name).string;

export const hasImage = async ({ client, testcontainers }: Docker, name: string): Promise<boolean> =>
  client.image.exists(testcontainers.ImageName.fromString(name));

/** Gives the name of a Dockerfile's `servers` image, which is built once for each set of base images. */
export async function serversImage(docker: Docker, dockerfile: string): Promise<string> {
  const bases = baseImages(dockerfile);
  const recipe = createHash("sha256").update(recipeOf(dockerfile));
  for (const base of bases) recipe.update(await pull(docker, base));
  const name = `${OWN_IMAGE}:${recipe.digest("hex").slice(0, 12)}`;
  const pulled = bases.map((base) => ({ ...base, name: pulledName(docker, base.name) }));
  if (!(await hasImage(docker, name))) await build(docker, dockerfile, name, pulled);
  return name;
}

/** Gives the image's id. It asks the registry only for an image that Docker lacks. */
async function pull(docker: Docker, { variable, name }: BaseImage): Promise<string> {
  const { client, testcontainers } = docker;
  try {
    const image = testcontainers.ImageName.fromString(name);
    await client.image.pull(image);
    return (await client.image.inspect(image)).Id;
  } catch (error) {
    const reason = messageOf(error).replace(/^\(HTTP code \d+\).*? - /, "");
    throw new UsageError(
      `The image ${pulledName(docker, name)} cannot be had (${oneLine(reason)}). Pull it, or set ${variable} to another.`,
    );
  }
}

/** Testcontainers' own builder drops the reason why a build failed. */
async function build({ client }: Docker, dockerfile: string, name: string, bases: BaseImage[]): Promise<void> {
  const buildargs = Object.fromEntries(bases.map((base) => [base.variable, base.name]));
  const progress = await client.container.dockerode.buildImage(
    { context: packagePath(), src: [dockerfile] },
    { t: name, dockerfile, target: "servers", buildargs, forcerm: true },
  );
  let lastOutput = "";
  for await (const line of createInterface({ input: progress })) {
    const { stream = "", error }: { stream?: string; error?: string } = JSON.parse(line || "{}");
    if (error) {
      const reason = error.includes("non-zero code") ? lastOutput : error;
      throw new UsageError(
        `The lab's image could not be built from ${bases.map((base) => base.name).join(", ")} (${oneLine(reason)}). ` +
          "It needs Debian-based images, and Debian's packages for libfaketime.",
      );
    }
    if (/\w/.test(stripVTControlCharacters(stream)) && !/^(Removing| --->)/.test(stream)) lastOutput = stream;
  }
}

const oneLine = (text: string): string => stripVTControlCharacters(text).trim().replace(/\s+/g, " ");
