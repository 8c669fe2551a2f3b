export { plain } from "../lab/model/plain.js";
export { replayCommand } from "../lab/model/replay-command.js";

/** A name that is safe on every file system, whatever a user called the thing. */
export function slug(name: string): string {
  const safe = name.replace(/[^\p{L}\p{N}_-]+/gu, "-").replace(/^-+|-+$/g, "");
  return [...safe].slice(0, 30).join("") || "unnamed";
}

/** Gives out each name once: a repeat gets a number. Letter case does not count, as on some file systems. */
export function uniqueNames(): (wanted: string, isFree?: (name: string) => boolean) => string {
  const taken = new Set<string>();
  return (wanted, isFree = () => true) => {
    let name = wanted;
    for (let copy = 2; taken.has(name.toLowerCase()) || !isFree(name); copy++) name = `${wanted}.${copy}`;
    taken.add(name.toLowerCase());
    return name;
  };
}
