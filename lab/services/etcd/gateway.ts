import { HttpConnection } from "../wire/http.js";

/** The lab's own connection to one member, through its JSON gateway. Bytes are base64 there, and 64-bit numbers strings. */
export class Gateway {
  private readonly http = new HttpConnection();

  constructor(private readonly port: number) {}

  async post<Answer>(path: string, body: object = {}): Promise<Answer> {
    const request = { method: "POST", url: `/v3/${path}`, body: Buffer.from(JSON.stringify(body)) };
    const answer = await this.http.ask(this.port, request);
    if (answer.status !== 200) throw new Error(String(answer.body).trim());
    return JSON.parse(String(answer.body));
  }

  /** A linearizable read of the keys from `from` up to `to`, which by default is all of them. */
  async range(from = "\0", to = "\0"): Promise<{ pairs: Pair[]; term: string | undefined }> {
    const { kvs = [], header } = await this.post<Range>("kv/range", { key: btoa(from), range_end: btoa(to) });
    const pairs = kvs.map(({ key, value = "", lease }) => ({ key: atob(key), value: atob(value), lease }));
    return { pairs, term: header?.raft_term };
  }

  close(): void {
    this.http.close();
  }
}

interface Range {
  kvs?: Pair[];
  header?: { raft_term?: string };
}

/** In byte strings. */
export interface Pair {
  key: string;
  value: string;
  lease: string | undefined;
}
