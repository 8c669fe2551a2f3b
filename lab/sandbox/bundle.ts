/** A user's module and all that it imports, as the body of one async function. Plain data, so it can cross to a worker. */
export interface Bundle {
  file: string;
  code: string;
  /** Node's own modules and the packages that every client shares. The code asks for them by index. */
  shared: string[];
  /** The version of each package that it imports. */
  packages: Record<string, string>;
}

/** What a probe calls, with its index, when the code after it is about to run. */
export const PROBE = "__locklabReach";

/** The names by which a bundle's code reaches the outside. */
export const BUNDLE_PARAMETERS = ["require", "__locklabImport", "__locklabExport", "globalThis", "global", PROBE];

export const SHARED_PREFIX = "locklab-shared:";
