import { createRequire } from "node:module";

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** A method through which every command enters a client. A socket's write comes too late: the command may have been queued. */
export interface ClientHook {
  file: RegExp;
  /** The exported class that has the method. Without one, the module's export is that class. */
  className?: string;
  method: string;
  /** For each command that this call sends, what the service needs to know it by. */
  commands(args: unknown[], callersFile: string): unknown[][];
}

/** Stands first in the words of bytes that the lock's own code wrote to a socket. */
export const RAW_BYTES = "";

const fieldOf = (value: unknown, name: string): unknown => Reflect.get(Object(value), name);

const seen = new WeakSet<object>();

/** ioredis passes one command through several of these, and through them again when it sends it anew. */
function unlessSeen(command: unknown, nameField: string): unknown[][] {
  if (seen.has(Object(command))) return [];
  seen.add(Object(command));
  return [[fieldOf(command, nameField), fieldOf(command, "args")].flat()];
}

const sqlOf = ([query]: unknown[]): unknown[][] => [[fieldOf(query, "text") ?? query]];

const NODE_REDIS = { file: /\/client\/dist\/lib\/client\/commands-queue\.js$/, className: "default" };
const PUB_SUB: Record<string, string> = { CHANNELS: "", PATTERNS: "p", SHARDED: "s" };

const HOOKS: ClientHook[] = [
  {
    file: /\/built\/(redis\/index|Redis|cluster\/index|[Pp]ipeline)\.js$/,
    className: "default",
    method: "sendCommand",
    commands: ([command]) => unlessSeen(command, "name"),
  },
  { ...NODE_REDIS, method: "addCommand", commands: ([args]) => [[args].flat()] },
  {
    ...NODE_REDIS,
    method: "addBatch",
    commands: ([batch]) => [batch].flat().map((one) => [fieldOf(one, "args")].flat()),
  },
  ...["subscribe", "unsubscribe"].map((method) => ({
    ...NODE_REDIS,
    method,
    commands: ([type, channels = []]: unknown[]) => [[PUB_SUB[String(type)] + method, channels].flat()],
  })),
  {
    file: /\/redis\/index\.js$/,
    className: "RedisClient",
    method: "internal_send_command",
    commands: ([command]) => unlessSeen(command, "command"),
  },
  { file: /\/pg-pool\/index\.js$/, method: "query", commands: sqlOf },
  {
    file: /\/pg\/lib\/client\.js$/,
    method: "query",
    // A pool hands its query on when a connection is free, which may be in the middle of another's release.
    commands: (args, callersFile) => (callersFile.includes("pg-pool") ? [] : sqlOf(args)),
  },
  {
    file: /\/etcd3\/lib\/connection-pool\.js$/,
    className: "ConnectionPool",
    method: "exec",
    commands: ([service, method]) => [[`${service}/${method}`]],
  },
  {
    file: /\/grpc-js\/build\/src\/call\.js$/,
    className: "ClientDuplexStreamImpl",
    method: "write",
    commands: ([message]) => [[fieldOf(message, "ID") === undefined ? "/v3/watch" : "lease/keepalive"]],
  },
  {
    file: /\/papi\/lib\/client\.js$/,
    className: "Client",
    method: "__execute",
    commands: ([request]) => [["method", "path"].map((name) => fieldOf(fieldOf(request, "req"), name))],
  },
  {
    file: /\/node-zookeeper-client\/lib\/ConnectionManager\.js$/,
    method: "queue",
    commands: ([request]) => [[(fieldOf(request, "toBuffer") as Method).call(request)]],
  },
];

/** The prototypes of the clients that have been loaded, each with its hook. */
export function loadedClients(): [prototype: object, hook: ClientHook][] {
  return Object.entries(createRequire(import.meta.url).cache).flatMap(([path, module]) => {
    const file = path.replaceAll("\\", "/");
    return HOOKS.filter((hook) => hook.file.test(file)).flatMap((hook): [object, ClientHook][] => {
      const owner = fieldOf(hook.className ? fieldOf(module?.exports, hook.className) : module?.exports, "prototype");
      return typeof fieldOf(owner, hook.method) === "function" ? [[Object(owner), hook]] : [];
    });
  });
}

/** Puts `around` in the method's place, and gives the way to undo that. */
export function intercept(
  owner: object,
  name: string,
  around: (real: Method, self: unknown, args: unknown[]) => unknown,
): () => void {
  const real: Method = Reflect.get(owner, name);
  Reflect.set(owner, name, function (this: unknown, ...args: unknown[]) {
    return around(real, this, args);
  });
  return () => void Reflect.set(owner, name, real);
}
