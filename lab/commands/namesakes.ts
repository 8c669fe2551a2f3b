import type { LoadedLock } from "../runner/loaded-lock.js";

const isReference = ({ file, exec }: LoadedLock): boolean => (file ?? exec) === undefined;

/**
 * Reports know a lock by its name, so a later one of the same name becomes `name-2`. It goes by its place, since no part
 * of a command may be saved. A reference lock keeps its name, by which scenarios and saved plans find it.
 */
export function withDistinctNames(locks: readonly LoadedLock[]): LoadedLock[] {
  const taken = new Set(locks.map(({ declaration }) => declaration.name));
  return locks.map((lock) => {
    const { name } = lock.declaration;
    const namesakes = locks.filter(({ declaration }) => declaration.name === name);
    if (lock === (namesakes.find(isReference) ?? namesakes[0])) return lock;
    let number = 2;
    while (taken.has(`${name}-${number}`)) number++;
    taken.add(`${name}-${number}`);
    return { ...lock, declaration: { ...lock.declaration, name: `${name}-${number}` } };
  });
}
