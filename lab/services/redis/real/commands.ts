// The kinds of command that the tap cannot simply run and answer.

export const nameOf = (args: readonly string[]): string => (args[0] ?? "").toLowerCase();

const BLOCKING = /^(wait|waitaof|blpop|brpop|brpoplpush|blmove|blmpop|bzpopmin|bzpopmax|bzmpop)$/;

export function mayBlock(args: readonly string[]): boolean {
  const name = nameOf(args);
  return BLOCKING.test(name) || (name.startsWith("xread") && args.some((arg) => arg.toLowerCase() === "block"));
}

export const changesSubscriptions = (args: readonly string[]): boolean => /^[ps]?(un)?subscribe$/.test(nameOf(args));

/** Any login succeeds: the server's default user takes any password, and the real one goes no further. */
export function withAnyLogin(args: string[]): string[] {
  const login = ["default", "any"];
  if (nameOf(args) === "auth") return ["AUTH", ...login];
  const at = nameOf(args) === "hello" ? args.findIndex((arg) => arg.toLowerCase() === "auth") : -1;
  return at < 0 ? args : args.toSpliced(at + 1, login.length, ...login);
}
