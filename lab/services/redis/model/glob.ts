/** Redis's glob patterns: `*`, `?`, `[a-z]`, `[^a]`, and `\` to escape. */
export function matchesGlob(pattern: string, text: string): boolean {
  if (text === "") return pattern === "";
  let at = 0;
  let index = 0;
  let lastStar: { at: number; index: number } | undefined;
  while (index < text.length) {
    if (pattern[at] === "*") {
      lastStar = { at: ++at, index };
      continue;
    }
    const next = matchOne(pattern, at, text.charAt(index));
    if (next !== undefined) {
      at = next;
      index++;
    } else if (lastStar === undefined) {
      return false;
    } else {
      at = lastStar.at;
      index = ++lastStar.index;
    }
  }
  while (pattern[at] === "*") at++;
  return at >= pattern.length;
}

/** Where the pattern goes on if its element at `start` matches `char`. */
function matchOne(pattern: string, start: number, char: string): number | undefined {
  if (pattern[start] === "?") return start + 1;
  if (pattern[start] !== "[") {
    const literal = pattern[start] === "\\" && start + 1 < pattern.length ? start + 1 : start;
    return pattern[literal] === char ? literal + 1 : undefined;
  }
  const negated = pattern[start + 1] === "^";
  let at = start + (negated ? 2 : 1);
  let listed = false;
  for (; at < pattern.length && pattern[at] !== "]"; at++) {
    const escaped = pattern[at] === "\\" && at + 1 < pattern.length;
    if (escaped) at++;
    const from = pattern.charAt(at);
    if (!escaped && pattern[at + 1] === "-" && at + 2 < pattern.length) at += 2;
    const to = pattern.charAt(at);
    listed ||= (from <= char && char <= to) || (to <= char && char <= from);
  }
  return listed === negated ? undefined : at + 1;
}
