import { STORAGES } from "./lock/storages.js";

const isMutex = ({ permits }) => permits === 1;
const isOnOneServer = ({ nodes }) => nodes === 1;
const isOnSeveral = ({ nodes }) => nodes > 1;
const renews = ({ renewal }) => renewal !== "none";
const neverRenews = ({ renewal }) => renewal === "none";
const saysItRenews = ({ renewal }) => renewal === "declared";
const signals = ({ signal }) => signal;
const isSilent = ({ signal }) => !signal;
const hasOneOwnerCell = ({ storage }) => !STORAGES[storage].addsOwners;
const hasRandomOwners = ({ storage }) => !STORAGES[storage].isNumbered && storage !== "key-per-owner";

const only = (condition, causes) => (condition ? causes : []);

/** The release may come from another client, or from another call of the holder's own. */
const REMOVED = ["foreign-release", "sibling-release", "early-release"];

/** A renewal that is never refused keeps the signal quiet, though the lease ran out in a pause. */
const fooledSignal = (spec) => only(renews(spec) && signals(spec), ["silent-loss"]);

const removesAnyLease = {
  needs: [isMutex],
  check: "foreign-release",
  causes: (spec) => ({
    "foreign-release": ["unchecked-release"],
    overlap: REMOVED,
    // With no fault, a release can hit what a rival has just taken on one of the servers.
    "needless-loss": only(isOnSeveral(spec) && renews(spec), ["failed-renewal"]),
  }),
};

/** A vote that was lost is undone by the same release. */
const leavesItsLease = (cause) => ({
  check: "unreleased",
  causes: (spec) => ({ unreleased: [cause, ...only(isOnSeveral(spec), ["abandoned-attempt"])] }),
});

/** A holder with no signal works on when its lease has gone. */
const losesItsLease = (causes) => (spec) => ({
  "needless-loss": causes,
  overlap: only(isSilent(spec), ["no-renewal"]),
});

/**
 * What each slip must show, model-labelled from its code.
 * - `needs`: what a lock must be like for the slip to be a bug in it.
 * - `check`: the check that must find a bug.
 * - `causes`: by check, every cause that would be true of a bug. Those of `overlap` hold for `lost-update` too.
 * - `learned`: where the lab should learn something else than of the careful lock. `undefined` leaves a field open.
 */
export const SLIPS = {
  none: { causes: () => ({}) },

  "check-then-set": {
    check: "overlap",
    causes: (spec) => ({
      overlap: ["double-grant", ...only(hasOneOwnerCell(spec), ["takeover"])],
      "foreign-release": only(hasOneOwnerCell(spec), ["takeover"]),
      "needless-loss": only(hasOneOwnerCell(spec) && renews(spec), ["failed-renewal"]),
      // An attempt that timed out is undone before its write is sent, and that write then stays.
      unreleased: only(!hasOneOwnerCell(spec) && spec.nodes > 1, ["ineffective-release"]),
    }),
  },
  "constant-owner": {
    needs: [isMutex, hasRandomOwners],
    check: "foreign-release",
    causes: (spec) => ({
      ...removesAnyLease.causes(spec),
      "foreign-release": ["unchecked-release", ...only(renews(spec), ["unchecked-renewal"])],
      overlap: [...REMOVED, "shared-owner", ...fooledSignal(spec)],
    }),
  },
  "fails-open": {
    check: "overlap",
    causes: (spec) => ({ overlap: ["no-grant", ...only(isOnSeveral(spec), ["no-quorum"])] }),
  },
  "extra-permit": {
    needs: [({ permits }) => permits > 1],
    check: "overlap",
    causes: () => ({ overlap: ["double-grant"] }),
    // With every declared permit taken, it still keeps nobody out.
    learned: () => ({ keys: undefined, leaseMs: undefined, renews: undefined }),
  },
  "minority-quorum": {
    needs: [isOnSeveral],
    check: "overlap",
    causes: (spec) => ({ overlap: ["no-quorum", ...only(renews(spec) && signals(spec), ["silent-loss"])] }),
  },
  "gives-up-holding": {
    needs: [isOnOneServer, isMutex],
    check: "unreleased",
    causes: () => ({ unreleased: ["abandoned-attempt"] }),
    // A fresh client that waits for a lease to end does not go in.
    learned: () => ({ leaseMs: undefined }),
  },

  "short-lease": {
    needs: [neverRenews],
    check: "overlap",
    causes: (spec) => ({ overlap: ["short-lease", "stale-grant", ...only(signals(spec), ["silent-loss"])] }),
    learned: (ttlMs) => ({ leaseMs: ttlMs / 10 }),
  },
  "long-lease": {
    needs: [isOnOneServer, isMutex, neverRenews],
    check: "stuck",
    causes: () => ({ stuck: ["long-lease"] }),
    // An experiment need not wait for it.
    learned: () => ({ leaseMs: undefined }),
  },
  "deadline-from-reply": {
    needs: [isOnOneServer, signals],
    check: "overlap",
    causes: () => ({ overlap: ["stale-grant", "silent-loss"] }),
  },
  "no-deadline": { needs: [renews, signals], check: "overlap", causes: () => ({ overlap: ["silent-loss"] }) },
  "deadline-never-moves": { needs: [renews, signals], check: "needless-loss", causes: losesItsLease(["false-alarm"]) },
  // Right for the default TTL, so only a search at a longer one shows it.
  "hard-coded-deadline": { needs: [renews, signals], check: "needless-loss", causes: losesItsLease(["false-alarm"]) },

  "unchecked-renewal": {
    needs: [isMutex, renews],
    check: "foreign-release",
    causes: (spec) => ({
      "foreign-release": ["unchecked-renewal"],
      overlap: fooledSignal(spec),
    }),
  },
  "overwriting-renewal": {
    needs: [isOnOneServer, isMutex, renews, hasOneOwnerCell],
    check: "foreign-release",
    causes: (spec) => ({
      "foreign-release": ["takeover", "unchecked-renewal"],
      overlap: ["takeover", ...fooledSignal(spec)],
    }),
  },
  // With a signal it would own up in time, which is no bug after a fault.
  "renewal-stops-on-error": {
    needs: [renews, isSilent],
    check: "overlap",
    causes: () => ({ overlap: ["no-renewal"] }),
  },
  "uncaught-renewal": {
    needs: [isOnOneServer, renews],
    check: "crash",
    causes: () => ({ crash: ["unhandled-rejection"] }),
  },
  // These three are never seen to renew, so only their word holds them to it.
  "renewal-throws": {
    needs: [saysItRenews],
    check: "needless-loss",
    causes: losesItsLease(["failed-renewal"]),
    learned: () => ({ renews: undefined }),
  },
  "renewal-never-starts": {
    needs: [saysItRenews],
    check: "needless-loss",
    causes: losesItsLease(["no-renewal"]),
    learned: () => ({ renews: undefined }),
  },
  "rare-renewal": {
    needs: [saysItRenews, isSilent],
    check: "needless-loss",
    // Work may end after the lease and before the first renewal.
    causes: losesItsLease(["late-renewal", "no-renewal"]),
    learned: () => ({ renews: undefined }),
  },

  "unchecked-release": removesAnyLease,
  "check-then-delete": removesAnyLease,
  "release-throws": leavesItsLease("failed-release"),
  "release-misses": leavesItsLease("ineffective-release"),
  "no-release": { check: "unreleased", causes: () => ({ unreleased: ["no-release"] }) },
  "no-finally": { check: "unreleased", causes: () => ({ unreleased: ["no-release"] }) },
  "leaked-renewal": {
    needs: [isMutex, renews],
    check: "stuck",
    causes: () => ({ stuck: ["leaked-renewal"], unreleased: ["no-release"] }),
  },
};
