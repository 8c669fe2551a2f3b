import type { FindingKind } from "../model/finding.js";

const FENCE = "No lease can prevent this. Have the resource check a fencing token or a version.";
const OWNER_CHECK = "Store a unique value, and compare and delete in one script.";

const BUG_CURES: Record<string, string> = {
  "no-grant": "Enter only after a server has granted the lock, and treat an error as a refusal.",
  "no-quorum": "Enter only when more than half of all the servers said yes, and count an error or a timeout as no.",
  "double-grant": "Grant in one atomic step, and with several servers make any two grants share one that refuses.",
  "stale-grant": "Count the lease from when the request was sent, and check what is left of it before entering.",
  "silent-loss":
    "Keep a local deadline, counted from when the last request that the server granted was sent, and abort by it without waiting for a reply.",
  "closed-connection": "Give each call a connection of its own, and keep it open until the work has ended.",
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

const LIMIT_CURES: Record<string, string> = {
  "slow-work": "Renew the lease while working, or fence the resource.",
  "stale-grant": "Check what is left of the lease before entering, or fence the resource.",
  network: "Stop the work by a local deadline, or fence the resource.",
  "server-clock-jump": "Let servers slew their clocks and never step them, or fence the resource.",
  "client-clock-jump": "Measure leases on a monotonic clock, or on the server's.",
  failover: "Replication is asynchronous. WAIT for the replica, use independent servers, or use a consensus store.",
  "restart-empty": "Persist every write, or keep a server that lost its data down for a whole TTL.",
  eviction: "Keep locks on a server whose maxmemory-policy is noeviction.",
  "hung-holder": "Put a deadline on the work, and a cap on renewals.",
};

export function cureFor({ check, blame, cause }: FindingKind): string {
  if (blame === "bug") return BUG_CURES[cause] ?? "Make the lock survive this fault, or take it out of `survives`.";
  if (check === "stuck" && cause === "server-clock-jump") return "Let servers slew their clocks and never step them.";
  return LIMIT_CURES[cause] ?? FENCE;
}
