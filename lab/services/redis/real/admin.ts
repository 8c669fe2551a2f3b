import { Command, Redis, ReplyError } from "ioredis";
import { LOOPBACK } from "../../../system/sockets.js";
import { inTime } from "../../../system/waiting.js";

/** No greeting, which a server that is loading would hold up, and no reconnection, which could reach another trial's. */
const BARE = { protocol: 2, enableReadyCheck: false, disableClientInfo: true, retryStrategy: null } as const;

export type Word = string | number;

/** The lab's own connection to a server, past Toxiproxy and the tap. It speaks byte strings. */
export class Admin {
  private readonly redis: Redis;

  constructor(port: number) {
    this.redis = new Redis(port, LOOPBACK, { ...BARE, disconnectTimeout: 0 }).on("error", () => {});
  }

  call<Answer = string>(name: string, ...args: Word[]): Promise<Answer> {
    return inTime(`redis-server to answer ${name}`, this.send(name, ...args));
  }

  configure(settings: Record<string, Word>): Promise<string> {
    return this.call("CONFIG", "SET", ...Object.entries(settings).flat());
  }

  /** With no time limit. */
  send<Answer>(name: string, ...args: Word[]): Promise<Answer> {
    const bytes = args.map((arg) => Buffer.from(String(arg), "latin1"));
    const command = new Command(name, bytes, { replyEncoding: "latin1" });
    this.redis.sendCommand(command);
    return command.promise.catch((error: Error) => {
      const refusal = `refused the lab's ${name}: ${error.message}`;
      throw new Error(`redis-server ${error instanceof ReplyError ? refusal : "closed the lab's connection."}`);
    });
  }

  close(): void {
    this.redis.disconnect();
  }
}
