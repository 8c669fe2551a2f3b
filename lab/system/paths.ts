import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const root = dirname(createRequire(import.meta.url).resolve("locklab/package.json"));

/** A path inside the lab's own package, the same whether this code runs from source or from `dist`. */
export const packagePath = (...parts: string[]): string => join(root, ...parts);
