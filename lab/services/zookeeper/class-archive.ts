import { join } from "node:path";
import type { Processes } from "../../system/processes.js";

/** Making it costs what ten starts then save, so a short run does without. */
export const WORTH_AT_START = 12;

/**
 * Gives the flags for each JVM that is about to start. The first lists the classes that it loads, and later ones map an
 * archive of those, which saves a quarter of a start. A Java that cannot make one starts as usual.
 */
export function classArchive(java: string, commonArgs: string[], processes: Processes): () => string[] {
  const folder = processes.makeFolder();
  const list = join(folder, "classes");
  const archive = `-XX:SharedArchiveFile=${join(folder, "archive")}`;
  let starts = 0;
  let isMade = false;
  return () => {
    if (++starts === 1) return [`-XX:DumpLoadedClassList=${list}`];
    if (starts === WORTH_AT_START) {
      const args = ["-Xshare:dump", `-XX:SharedClassListFile=${list}`, archive, ...commonArgs];
      void processes.start(java, args, { stdout: "ignore", cwd: folder }).ended.then((how) => {
        isMade = how === "exit code 0";
      });
    }
    return isMade ? [archive] : [];
  };
}
