import { Refusal, Unsupported } from "./refusal.js";

/** Keyspace events, by the letter that turns them on in `notify-keyspace-events`. */
const EVENTS = {
  g: ["del", "expire", "persist", "rename_from", "rename_to"],
  $: ["set", "incrby", "incrbyfloat", "append"],
  l: ["lpush", "rpush", "lpop", "rpop", "linsert", "lset", "lrem", "ltrim"],
  s: ["sadd", "srem"],
  h: ["hset", "hincrby", "hincrbyfloat", "hdel", "hexpire", "hpersist", "hexpired"],
  z: ["zadd", "zincr", "zrem", "zremrangebyrank", "zremrangebyscore", "zremrangebylex", "zpopmin", "zpopmax"],
  x: ["expired"],
  e: ["evicted"],
  t: [
    "xadd",
    "xtrim",
    "xdel",
    "xgroup-create",
    "xgroup-createconsumer",
    "xgroup-delconsumer",
    "xgroup-destroy",
    "xgroup-setid",
  ],
  n: ["new"],
} as const;

export type KeyEvent = (typeof EVENTS)[keyof typeof EVENTS][number];

const LETTERS = new Map(Object.entries(EVENTS).flatMap(([letter, events]) => events.map((event) => [event, letter])));
/** What `A` stands for. The model has no key of the last two kinds: modules' and arrays. */
const ALL = "g$lshzxetda";
const KNOWN = "Ag$lshzxeKEtmdnocaSTIV";

/** The setting `notify-keyspace-events`. */
export class Notifications {
  /** In the order in which Redis prints them. */
  private letters = "";

  get on(): boolean {
    return this.letters !== "";
  }

  get setting(): string {
    return this.letters.replace(/^g\$lshzxetdan?/, "A");
  }

  configure(setting: string): void {
    if ([...setting].some((letter) => !KNOWN.includes(letter))) {
      const cause = "(possibly related to argument 'notify-keyspace-events')";
      throw new Refusal(`ERR CONFIG SET failed ${cause} - Invalid event class character. Use '${KNOWN}'.`);
    }
    const [lacking] = /[mocSTIV]/.exec(setting) ?? [];
    if (lacking !== undefined) throw new Unsupported(`keyspace notifications of class ${lacking}`);
    const wanted = setting.replace("A", ALL);
    this.letters = [...`${ALL}nKE`].filter((letter) => wanted.includes(letter)).join("");
  }

  messagesFor(event: KeyEvent, database: number, key: string): [channel: string, message: string][] {
    const messages: [string, string][] = [];
    if (!this.letters.includes(LETTERS.get(event) ?? "?")) return messages;
    if (this.letters.includes("K")) messages.push([`__keyspace@${database}__:${key}`, event]);
    if (this.letters.includes("E")) messages.push([`__keyevent@${database}__:${event}`, key]);
    return messages;
  }
}
