import { createRequire } from "node:module";

/** For a large CommonJS package. An `import` would first scan all its text for exports, a tenth of a short command's time. */
export const requireLarge = createRequire(import.meta.url);
