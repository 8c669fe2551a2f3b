/** How to run one server once. */
export interface Launch {
  file: string;
  args: string[];
  env?: Record<string, string>;
  /** For a server that refuses to run as root. */
  user?: { uid: number; gid: number } | undefined;
  /** Where it serves clients, on loopback. */
  port: number;
  busPort?: number;
}

export interface Launcher<Mode = unknown> {
  name: string;
  /** What the servers call themselves, if that may differ from the service's title. */
  title?: string;
  /** What it prints once it has its port. The log is read, and the port not tried: someone else may have taken it. */
  ready: RegExp;
  /** How long that may take, where a busy machine can make it longer than the lab's usual deadline. */
  readyWithinMs?: number;
  /** A signal that ends it at once, where SIGKILL would leave something behind. */
  stopSignal?: NodeJS.Signals;
  /** `folder` is empty at first, and as the last run left it if the server returns with its data. */
  prepare(folder: string, mode: Mode): Promise<Launch>;
}

/** For a server in Go that has a few clients: no threads that spin in search of work, and fewer collections. */
export const SMALL_GO_SERVER = { GOMAXPROCS: "1", GOGC: "400" };
