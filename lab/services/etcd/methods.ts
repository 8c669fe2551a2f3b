import type { TappedRequest } from "../contract/dialect.js";
import type { EtcdMessage } from "./messages.js";

/** What the lab knows of one call of etcd's API. */
export interface Method {
  name: string;
  kind: TappedRequest["kind"];
  /** The types of its request and of its reply in `messages.ts`. */
  asks: string;
  answers: string;
  /** A `dialogue` answers each of many requests, a `feed` sends what it likes, and a `queue` answers when first in line. */
  flow?: "dialogue" | "feed" | "queue";
}

const method = (name: string, kind: Method["kind"], asks = "Nothing", answers = "Nothing"): Method => ({
  name,
  kind,
  asks,
  answers,
});

/** Each with the end of its path in gRPC, and in the JSON gateway. */
const METHODS: [path: RegExp, method: Method][] = [
  [/kv\/range$/i, method("GET", "read", "Keyed", "Counted")],
  [/kv\/put$/i, method("PUT", "write", "Put")],
  [/kv\/deleterange$/i, method("DEL", "write", "Keyed", "Deleted")],
  [/kv\/txn$/i, method("TXN", "write", "Txn", "Decided")],
  [/(\.watch|\/v3\w*)\/watch$/i, { ...method("WATCH", "read", "Watch"), flow: "feed" }],
  [/lease\/?grant$/i, method("GRANT", "read", "Grant", "Leased")],
  [/lease\/?revoke$/i, method("REVOKE", "write", "OfLease")],
  [/lease\/?keepalive$/i, { ...method("KEEPALIVE", "renew", "OfLease", "Leased"), flow: "dialogue" }],
  [/lease\/?timetolive$/i, method("TIMETOLIVE", "read", "OfLease", "Leased")],
  [/lock\/lock$/i, { ...method("LOCK", "write", "Queueing"), flow: "queue" }],
  [/lock\/unlock$/i, method("UNLOCK", "write", "Keyed")],
  [/election\/campaign$/i, { ...method("CAMPAIGN", "write", "Queueing"), flow: "queue" }],
  [/election\/proclaim$/i, method("PROCLAIM", "write", "Led")],
  [/election\/resign$/i, method("RESIGN", "write", "Led")],
  [/election\/leader$/i, method("LEADER", "read", "Named")],
  [/election\/observe$/i, { ...method("OBSERVE", "read", "Named"), flow: "feed" }],
  [/auth\/authenticate$/i, method("AUTHENTICATE", "handshake", "Nothing", "LoggedIn")],
  [/cluster\/member\/?list$/i, method("MEMBERS", "handshake", "Nothing", "Members")],
  [/maintenance\/status$|^\/(version|health)$|health\/check$/i, method("STATUS", "handshake")],
  [/maintenance\/snapshot$|health\/watch$|reflectioninfo$/i, { ...method("FEED", "handshake"), flow: "feed" }],
];

/** No other call touches a key, and none has its fields read: some hold passwords. */
export function methodAt(path: string): Method {
  const [route = ""] = path.split("?");
  const known = METHODS.find(([pattern]) => pattern.test(route));
  return known?.[1] ?? method(route.slice(route.lastIndexOf("/") + 1).toUpperCase(), "read");
}

/** As etcdctl prints it, and as it stands in the keys of etcd's own locks. */
const leaseName = (id: string): string => BigInt(id).toString(16);

/** The keys that a transaction may write, and then those that it only reads. */
function keysOf({ success = [], failure = [] }: EtcdMessage): string[] {
  const operations = [...success, ...failure];
  const written = operations.flatMap(({ request_put, request_delete_range, request_txn }) =>
    request_txn ? keysOf(request_txn) : ((request_put ?? request_delete_range)?.key ?? []),
  );
  return [...new Set([...written, ...operations.flatMap(({ request_range }) => request_range?.key ?? [])])];
}

export function argsOf({ name }: Method, request: EtcdMessage): string[] {
  const { key, name: prefix } = request.create_request ?? request.leader ?? request;
  const { value, ID, TTL } = request;
  const bytes = [key, prefix, value, ...keysOf(request)].flatMap((base64) => (base64 ? atob(base64) : []));
  return [name, ...bytes, ...(ID ? [leaseName(ID)] : []), ...(TTL ? [`${TTL}s`] : [])];
}

export function describeAnswer({ answers }: Method, { count, deleted, succeeded, ID = "0", TTL }: EtcdMessage): string {
  switch (answers) {
    case "Counted":
      return `${count ?? 0} found`;
    case "Deleted":
      return `${deleted ?? 0} deleted`;
    case "Decided":
      return succeeded ? "succeeded" : "failed";
    case "Leased":
      return `lease ${leaseName(ID)} ${Number(TTL) > 0 ? `for ${TTL} s` : "has run out"}`;
    default:
      return "OK";
  }
}
