import { readFileSync } from "node:fs";
import { packagePath } from "../../lab/system/paths.js";
import { LESSONS } from "../lessons/index.js";
import type { Catalogue } from "../protocol.js";
import { EXERCISES } from "./grading/list.js";
import type { Playground } from "./playground.js";

export function catalogueOf(playground: Playground, place: Pick<Catalogue, "mode" | "folder">): Catalogue {
  return {
    ...place,
    locks: playground.locks.map(({ declaration: { name, nodes } }) => ({
      name,
      source: readFileSync(packagePath("locks", `${name}.ts`), "utf8"),
      nodes,
    })),
    scenarios: playground.scenarios.map(({ name }) => ({ name })),
    lessons: LESSONS,
    exercises: EXERCISES,
  };
}
