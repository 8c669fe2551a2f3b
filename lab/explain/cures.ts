import type { FindingKind } from "../model/finding.js";
import type { CommandEvent } from "../model/history.js";
import type { Mark } from "../model/marks.js";
import { capitalised } from "../model/words.js";
import { isAcrossSlots, isOn, isScript } from "../trial/commands.js";
import type { Trial } from "../trial/trial.js";

const UNKNOWN = "The lab cannot tell the cause, so the story has the commands that the servers ran.";
const IF_CAPPED = "If it caps its renewals on purpose, accept this finding.";
const ON_PURPOSE = "If it keeps others out on purpose, declare `releases: false`.";
const SHIELD =
  "Run the release to its end out of the cancel's reach, and forget the owner's value only once it has run.";
const OWNER_CHECK = "Store a unique value, and compare and delete in one script.";

/** By cause. */
const BUG_CURES: Record<string, string> = {
  "no-grant": "Enter only after a server has granted the lock, and treat an error as a refusal.",
  "no-quorum": "Enter only when more than half of all the servers said yes, and count an error or a timeout as no.",
  "double-grant": "Grant in one atomic step, and with several servers make any two grants share one that refuses.",
  "stale-grant": "Count the lease from when the request was sent, and check what is left of it before entering.",
  "silent-loss":
    "Keep a local deadline, counted from when the last request that the server granted was sent, and abort by it without waiting for a reply.",
  "closed-connection": "Give each call a connection of its own, and keep it open until the work has ended.",
  "shared-session": "Give each call a connection of its own: a session is granted a lock that it holds already.",
  "shared-owner": "Give each call a value of its own, and let only the work that holds a lock take it again.",
  "failed-release": `Mend what makes the release throw. ${ON_PURPOSE}`,
  "no-release": `Release the lock however the work ends, in a finally block. ${ON_PURPOSE}`,
  "ineffective-release": `Have the release remove all that the call wrote, by the same key and value. ${ON_PURPOSE}`,
  "resent-acquire":
    "Make the acquire safe to run twice: give each call an id, and count a hold once for each id. Or never send it again after a timeout or a lost connection.",
  "abandoned-attempt": `Give back what a call has taken when it gives up. ${ON_PURPOSE}`,
  "failed-renewal": "Check the renewal's arguments, and that it compares the value that the grant stored.",
  "late-renewal": `Renew well before the lease ends, for as long as the work lasts. ${IF_CAPPED}`,
  "false-alarm": `Work out the local deadline from the TTL that was given, and move it with each renewal. ${IF_CAPPED}`,
  "open-connection": "Close a connection whose lock or unlock may have failed, and never return it to a pool.",
  "no-renewal": "Renew well before the lease ends, and keep renewing after an error.",
  "short-lease": "Give every grant and renewal the whole TTL, in the unit that the command expects.",
  "early-release": "Await the work, and release only after it has ended: not when a renewal fails.",
  "sibling-release":
    "Give each call a value of its own, keep it with that call and not by key or by client, and compare and delete in one script.",
  "foreign-release": OWNER_CHECK,
  "unchecked-release": OWNER_CHECK,
  "early-sweep":
    "Stamp and sweep leases by the server's clock, with TIME inside the script: a client's timestamp is stale on arrival.",
  "unchecked-renewal": "Compare the owner and set the expiry in one script.",
  takeover: "Write the key only if it is absent or your own, in one step, and judge expiry by the server's clock.",
  "repeated-token": "Draw the token from a counter that never expires, in the script that grants.",
  "reordered-token": "Draw the token in the script that grants.",
  "no-expiry": "Set the key and its expiry in one command.",
  "leaked-renewal":
    "Stop renewing when the work ends, whether it threw, the release failed, or a hold count is left over.",
  "renewed-by-waiters": "Set the expiry only when the lock is granted or renewed by its owner.",
  "long-lease": "Give the key the TTL that was asked for, in the unit that the command expects.",
  refused: "Let everything that a dead client leaves behind expire.",
  "pending-acquire": "Bound every wait by a timer: for a reply, for a vote, and for a message that may never come.",
  "pending-release": "Bound the release by a timer, and settle it without waiting for every server.",
  "ignored-cancel":
    "End every wait when the call is cancelled, and do not catch the cancel as an error to retry. If the lock cannot be cancelled, set `cancels` to false.",
  "cancelled-release": SHIELD,
  "cancelled-waiter": "Stop trying when the call is cancelled, and give back a grant that comes after that.",
  "after-cancel":
    "However a call ends, clear what the client keeps for it, and reuse no connection whose reply is still unread.",
  "queue-jump": "Keep the waiters in a queue on the server, and grant only to its head.",
  "minority-down": "Settle a vote as soon as a majority has answered, and give each server a timeout.",
  "unhandled-error-event":
    'Add client.on("error", …). Ending the process without it is the documented default of Node\'s emitters, and of node-redis.',
  "unhandled-rejection":
    "Catch errors in timers and background renewals. If the library documents throwing as its default when a lock is lost, give it a handler.",
  "uncaught-exception":
    "Catch errors in timers and callbacks. If the library documents throwing as its default when a lock is lost, give it a handler.",
  "process-exit": "Abort the work's signal or reject the call, and leave the process to its owner.",
  failover: "Wait for the replica on the connection that wrote, and give the lock back unless it answered.",
};

const UNDO = "When a call is cancelled, undo what it may have taken, out of the cancel's reach";

/** By cause, for a bug that nothing but a cancel brought about. */
const CANCEL_CURES: Record<string, string> = {
  "leaked-renewal": `${UNDO}. Stop its renewals whether or not that works, and start none on a reply that comes later.`,
  "open-connection": `${UNDO}, or close its connection.`,
  refused: `${UNDO}: its place in a queue too.`,
  "no-grant": "Treat a cancel as a refusal, and reuse no connection whose reply is still unread.",
  "pending-acquire": "However a call ends, free what the client's other calls wait for, in a finally block.",
  "sibling-release": "Give each call a value of its own, and have a cancelled call undo only what bears that value.",
  "no-renewal": "Stop only the cancelled call's renewals, and leave those of the client's other calls running.",
  "unhandled-rejection": "Catch the errors of a promise that a cancelled call no longer waits for.",
};

/** For a bug whose history shows that the usual cure for its cause does not fit. */
export const SPECIAL_CURES = {
  noExclusion: "Take the lock only if nobody has it, in one step, and enter only if the server says that you did.",
  wrongCondition: "The command that grants the lock let one holder too many in. Check its condition.",
  releaseAfterRefusal: "Release only in a call that got the lock, and only if it is still that call's.",
  resentRelease: "Make the release safe to run twice: give each call an id, and take its hold away once for that id.",
  cutOffMember:
    "Keep a local deadline, and move it only on answers that needed the leader: a member that is cut off may go on answering.",
  lapsedPlace:
    "When the wait is over, check that the call's own entry is still there before entering: it can run out in the queue.",
  orphan:
    "After any error, look for the call's own entry and delete it, until that works or the session has ended. Or end the session.",
  droppedExpiry:
    "Give every write to the lock an expiry: a SET with neither PX nor KEEPTTL removes the one that it had.",
  silentSession:
    "Have the server end a silent session, in a transaction as well as outside one, and keep a living holder's session busy.",
};

export const cureForBug = (cause: string): string =>
  BUG_CURES[cause] ?? "Make the lock survive this fault, or take it out of `survives`.";

/** For what a log leaves to be looked into. The other causes have the cure that they have in the lab. */
const LOG_CURES: Record<string, string> = {
  "double-grant":
    "Look for a failover, restart or eviction at that time, and for a release that does not check the owner. `locklab test` searches the lock's code for such bugs.",
  "two-holders":
    "Give --ttl, to tell a lease that ran out from a lock that was granted twice. Either way, have the resource check a fencing token.",
  reentry:
    "If the lock may be taken again by its holder, give --reentrant. If not, give each call an owner value of its own.",
  "lease-expired": "Renew the lease while working, or fence the resource.",
  "stale-token":
    "Have the resource refuse a token below the highest that it has seen. If the client was not held up, draw the token in the step that grants.",
};

export const cureForLog = (cause: string): string => LOG_CURES[cause] ?? cureForBug(cause);

/** Whether a holder sent commands on its lock from well inside its work. */
export function checksDuringWork(trial: Trial): boolean {
  return trial.stays.some(({ client, call, start, end }) => {
    const during = { start: start + trial.ttlMs / 10, end };
    const keys = trial.lockMarksOf(client, { start, end }).map(({ key }) => key);
    const isAlone = trial.callsOf(client, during).every((other) => other === call);
    return isAlone && trial.commandsOf(client, during).some((command) => command.time < end && isOn(command, keys));
  });
}

const fences = ({ stays }: Trial): boolean =>
  stays.some(({ enter }) => enter.token !== undefined || enter.sequencer !== undefined);

/** Each of a limit's remedies, or false for one that the lock has already. */
function remediesFor({ check, cause }: FindingKind, trial: Trial): (string | false)[] {
  const { lock, stays, commands } = trial;
  const signs = stays.some(({ enter }) => enter.signs);
  const waits = commands.some(({ args }) => /^wait$/i.test(args[0] ?? ""));
  const fence = !fences(trial) && "fence the resource";
  const heed = "stop the work as soon as the lock says that it is lost";
  const renew = checksDuringWork(trial)
    ? "make what it sends during the work renew the lease"
    : "renew the lease while working";
  const remedies: Record<string, (string | false)[]> = {
    "slow-work": [!lock.renews && renew, fence],
    "stale-grant": [signs ? heed : "check what is left of the lease before entering", fence],
    network: [signs ? heed : "stop the work by a local deadline", fence],
    "server-clock-jump": ["let servers slew their clocks and never step them", check !== "stuck" && fence],
    "client-clock-jump": ["measure leases on a monotonic clock, or on the server's"],
    failover: [!waits && "WAIT for the replica", lock.nodes <= 1 && "use independent servers", "use a consensus store"],
    "restart-empty": ["persist every write", "keep a server that lost its data down for a whole TTL"],
    eviction: ["keep locks on a server whose maxmemory-policy is noeviction"],
    "client-vanish": [
      "have the server probe its connections (tcp_keepalives_idle), since by default that takes two hours",
      "use a lock with a lease",
    ],
    cancel: [
      check === "unreleased"
        ? "undo a cancelled acquire and finish a cancelled release, out of the cancel's reach"
        : "begin no work for a call that was cancelled",
    ],
    "hung-holder": [`put a deadline on the work${lock.renews ? ", and a cap on renewals" : ""}`],
  };
  return remedies[cause] ?? [];
}

export function cureFor(kind: FindingKind, trial: Trial): string {
  const { check, blame, cause } = kind;
  const isOfCancel = trial.faults.length > 0 && trial.faults.every(({ cancelled }) => cancelled);
  const forCancel = blame === "bug" && isOfCancel && CANCEL_CURES[cause];
  if (forCancel) return forCancel;
  if (blame === "bug" && cause === "unknown") return `${UNKNOWN}${check === "unreleased" ? ` ${ON_PURPOSE}` : ""}`;
  if (blame === "bug" && check === "needless-loss" && cause === "no-renewal")
    return "Renew well before the lease ends. If the lock is not meant to renew, leave out `renews`.";
  if (blame === "bug") return cureForBug(cause);
  const remedies = remediesFor(kind, trial).filter(Boolean);
  const preamble = cause === "failover" ? "Replication is asynchronous. " : "";
  const choice = [remedies.slice(0, -1).join(", "), remedies.at(-1)].filter(Boolean).join(", or ");
  if (choice) return `${preamble}${capitalised(choice)}.`;
  // A bug can show where the rules cannot blame it. Its cure is the same.
  if (Object.hasOwn(BUG_CURES, cause)) return cureForBug(cause);
  if (cause === "unknown") return UNKNOWN;
  return fences(trial)
    ? "No lease can prevent this. It is what the lock's token or sequencer is for, so every resource must check that."
    : "No lease can prevent this. Have the resource check a fencing token or a version.";
}

/** Where a Cluster had refused a command by then, the mending begins there. */
export function cureForSlots({ commands }: Trial, time: number): string | undefined {
  return commands.some((command) => command.time <= time && isAcrossSlots(command))
    ? "In a Cluster, give all of a lock's keys one hash tag, as in {name} and {name}:token, and pass each to a script in KEYS."
    : undefined;
}

/** For a release that removed another's lock: the half of an owner check that it lacks. */
export function cureForRemoval(mark: Mark, command: CommandEvent, trial: Trial): string | undefined {
  const own = trial.marks.findLast((other) => other.writer === command.client && other.key === mark.key && other.part);
  if (!own || mark.type === "set") return undefined;
  if (own.value !== mark.value)
    return isScript(command)
      ? "Have the script remove the lock only if it still holds this call's value."
      : "Compare the owner and remove the lock in one step: in Redis, one script.";
  return isScript(command)
    ? "Every holder stores the same value, so none can tell its own lock. Give each call a value of its own."
    : undefined;
}
