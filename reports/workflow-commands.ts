export const isOnGitHub = (): boolean => process.env.GITHUB_ACTIONS === "true";

/**
 * GitHub obeys a line that starts with `::`, or that has `##[` anywhere. There, this keeps printed text from being either.
 * JSON stays JSON, with the same values.
 */
export const inert = (text: string): string =>
  isOnGitHub()
    ? text.replace(/^((?:[^\S\n]|\p{DI})*):/gmu, "$1\\u003a").replace(/(?<=#\p{DI}*)#(?=\p{DI}*\[)/gu, "\\u0023")
    : text;
