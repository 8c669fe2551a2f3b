import type { TappedRequest } from "../contract/dialect.js";
import { encode, Fields } from "./jute.js";

export const OPS = {
  create: 1,
  delete: 2,
  exists: 3,
  getData: 4,
  setData: 5,
  getACL: 6,
  setACL: 7,
  getChildren: 8,
  sync: 9,
  ping: 11,
  getChildren2: 12,
  check: 13,
  multi: 14,
  create2: 15,
  reconfig: 16,
  checkWatches: 17,
  removeWatches: 18,
  createContainer: 19,
  deleteContainer: 20,
  createTTL: 21,
  multiRead: 22,
  auth: 100,
  setWatches: 101,
  sasl: 102,
  getEphemerals: 103,
  getAllChildrenNumber: 104,
  setWatches2: 105,
  addWatch: 106,
  whoAmI: 107,
  closeSession: -11,
} as const;
export type Op = keyof typeof OPS;

export const ERRORS = {
  SYSTEMERROR: -1,
  RUNTIMEINCONSISTENCY: -2,
  MARSHALLINGERROR: -5,
  UNIMPLEMENTED: -6,
  OPERATIONTIMEOUT: -7,
  BADARGUMENTS: -8,
  NONODE: -101,
  NOAUTH: -102,
  BADVERSION: -103,
  NOCHILDRENFOREPHEMERALS: -108,
  NODEEXISTS: -110,
  NOTEMPTY: -111,
  SESSIONEXPIRED: -112,
  INVALIDACL: -114,
  AUTHFAILED: -115,
  SESSIONMOVED: -118,
  NOWATCHER: -121,
} as const;

/** In place of a request's number, it marks a watch event. */
export const EVENT_XID = -1;

const HANDSHAKES = /^(auth|sasl|setWatches2?)$/;
const WRITES = /^(create.*|delete.*|setData|setACL|multi|reconfig|closeSession)$/;
const PATHLESS = /^(ping|reconfig|whoAmI|closeSession)$/;

const nameIn = <Name extends string>(table: Record<Name, number>, code: number): Name | undefined =>
  (Object.keys(table) as Name[]).find((name) => table[name] === code);

export const errorName = (code: number): string => nameIn(ERRORS, code) ?? `error ${code}`;

/** As the server prints it. */
export const sessionName = (id: bigint): string => `0x${id.toString(16)}`;

/** What a connect request asks for, and what its answer gives. An answer with no timeout says "expired". */
export interface SessionTerms {
  timeoutMs: number;
  id: bigint;
  password: string;
}

export const connectRequest = ({ timeoutMs, id, password }: SessionTerms): Buffer =>
  encode(0, 0n, timeoutMs, id, password);

/** Its version is 0, and at most one byte follows its password. */
export function isConnectRequest(message: Buffer): boolean {
  if (message.length < 28 || message.readInt32BE() !== 0) return false;
  return [28, 29].includes(message.length - Math.max(0, message.readInt32BE(24)));
}

export function termsIn(answer: Buffer): SessionTerms {
  const fields = new Fields(answer).skip(4);
  return { timeoutMs: fields.int(), id: fields.long(), password: fields.bytes() };
}

interface ZooKeeperRequest extends Pick<TappedRequest, "args" | "kind"> {
  xid: number;
  /** Absent if it is newer than the lab. */
  op: Op | undefined;
}

/** Only its name and its path are told: data and logins stay out of the history. */
export function requestIn(message: Buffer): ZooKeeperRequest {
  const fields = new Fields(message);
  const [xid, code] = [fields.int(), fields.int()];
  const op = nameIn(OPS, code);
  if (op === undefined) return { xid, op, kind: "write", args: [`op-${code}`] };
  if (HANDSHAKES.test(op)) return { xid, op, kind: "handshake", args: [op] };
  const paths = PATHLESS.test(op) ? [] : op.startsWith("multi") ? pathsOfMulti(fields).slice(-1) : [fields.bytes()];
  // A read keeps the session alive as a ping does, and a client that is reading sends no pings.
  return { xid, op, kind: WRITES.test(op) ? "write" : "renew", args: [op, ...paths] };
}

/** Up to the first step that is no check. */
function pathsOfMulti(fields: Fields): string[] {
  const paths: string[] = [];
  for (let code = fields.int(); code !== -1; code = fields.skip(4).int()) {
    paths.push(fields.skip(5).bytes());
    if (code !== OPS.check) break;
  }
  return paths;
}

/** Its `zxid` is the last change that the server had made. */
export function replyIn(message: Buffer) {
  const body = new Fields(message).skip(4);
  return { zxid: body.long(), error: body.int(), body };
}

export const statIn = (body: Fields) => ({
  createdAt: body.long(),
  dataChanges: body.skip(24).int(),
  childChanges: body.int(),
  aclChanges: body.int(),
  /** The session of an ephemeral node, and 0 for any other. */
  owner: body.long(),
  dataLength: body.int(),
});

export function describeReply(op: Op | undefined, { error, body }: ReturnType<typeof replyIn>): string {
  const failure = error || (op === "multi" ? failureOfMulti(body) : 0);
  if (failure) return errorName(failure);
  if (op?.startsWith("create")) return body.bytes();
  return op?.startsWith("getChildren") ? `children: ${body.int()}` : "OK";
}

/** When one step fails, every step's result is of type -1, and those before it have the code 0. */
function failureOfMulti(body: Fields): number {
  while (body.int() === -1) {
    const code = body.skip(1).int();
    // The list ends with a header whose code is -1 too.
    if (code !== 0) return code === -1 ? 0 : code;
    body.skip(4);
  }
  return 0;
}
