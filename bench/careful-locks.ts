/** The reference locks on Redis that are meant to be free of bugs. */
export const CAREFUL_LOCKS = [
  "set-nx-lua",
  "watchdog",
  "redlock",
  "fenced",
  "wait-replica",
  "reentrant",
  "fair",
  "multi",
];
