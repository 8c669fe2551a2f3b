import { once } from "node:events";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { LOOPBACK } from "../../processes.js";

/** The lab's own line to one member, through its JSON gateway. Bytes are base64 there, and 64-bit numbers strings. */
export class Gateway {
  private readonly agent = new Agent({ keepAlive: true });

  constructor(private readonly port: number) {}

  async post<Answer>(path: string, body: object = {}): Promise<Answer> {
    const { port, agent } = this;
    const asking = request({ host: LOOPBACK, port, agent, method: "POST", path: `/v3/${path}` });
    // An error in the middle of the answer comes out of `text` too.
    asking.on("error", () => {}).end(JSON.stringify(body));
    const [response] = await once(asking, "response");
    const answer = await text(response);
    if (response.statusCode !== 200) throw new Error(answer.trim());
    return JSON.parse(answer);
  }

  /** A linearizable read of the keys from `from` up to `to`, which by default is all of them. */
  async range(from = "\0", to = "\0"): Promise<Pair[]> {
    const { kvs = [] } = await this.post<{ kvs?: Pair[] }>("kv/range", { key: btoa(from), range_end: btoa(to) });
    return kvs.map(({ key, value = "", lease }) => ({ key: atob(key), value: atob(value), lease }));
  }

  close(): void {
    this.agent.destroy();
  }
}

/** In byte strings. */
export interface Pair {
  key: string;
  value: string;
  lease: string | undefined;
}
