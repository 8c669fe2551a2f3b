import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { findExecutable, howToGet, namesIn, type Prerequisite } from "../../system/programs.js";

const HOMEBREW = ["/opt/homebrew/opt", "/usr/local/opt", "/home/linuxbrew/.linuxbrew/opt"];
const SERVER_JAR = /^zookeeper-(\d+\.\d+\.\d+)\.jar$/;

/** Java 8 knows no `--version`. */
const JAVA_QUERY = { flag: "-version", pattern: /(?<=version ")[\d.]+/ };

/** macOS has a `java` even where no Java is installed, so one that tells no version counts as missing. */
export async function findJava(): Promise<Prerequisite> {
  const homes = [process.env.JAVA_HOME, "/opt/java/openjdk", ...HOMEBREW.map((prefix) => join(prefix, "openjdk"))];
  const usual = homes.flatMap((home) => (home ? join(home, "bin") : []));
  const java = await findExecutable("java", "LOCKLAB_JAVA", usual, JAVA_QUERY);
  if (java.version !== undefined) return java;
  const stub = java.path ? `${java.path} does not run. ` : "";
  return { name: "java", howToGet: `${stub}Install Java, or set JAVA_HOME to its folder or LOCKLAB_JAVA to its path.` };
}

/** The server's jar. LOCKLAB_ZOOKEEPER names an unpacked release, or the folder of its jars. */
export function findZooKeeper(): Prerequisite {
  const override = process.env.LOCKLAB_ZOOKEEPER;
  const homes = override ? [resolve(override)] : usualHomes();
  const path = homes
    .flatMap((home) => [home, join(home, "lib")])
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
    .find((file) => SERVER_JAR.test(basename(file)));
  const version = path && SERVER_JAR.exec(basename(path))?.[1];
  return { name: "zookeeper", ...(path && version && { path, version }), howToGet: howToGet("LOCKLAB_ZOOKEEPER") };
}

/** Debian's, the makers' image's, and Homebrew's. */
const usualHomes = (): string[] => [
  "/usr/share/java",
  ...namesIn("/").flatMap((name) => (name.startsWith("apache-zookeeper-") ? `/${name}` : [])),
  ...HOMEBREW.map((prefix) => join(prefix, "zookeeper", "libexec")),
];

/** A release has a folder to itself. Debian's jar lies among all others, and names what it needs but for a logger. */
export function classPathOf(serverJar: string): string {
  const logger = join(dirname(serverJar), "slf4j-simple.jar");
  return existsSync(logger) ? [serverJar, logger].join(delimiter) : join(dirname(serverJar), "*");
}
