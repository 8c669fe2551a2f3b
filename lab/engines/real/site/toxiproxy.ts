import { Agent, type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import getPort from "get-port";
import { Toxiproxy as Api, type Latency, type Toxic, type Proxy as ToxicProxy } from "toxiproxy-node-client";
import type { Direction } from "../../../model/effects.js";
import type { Server } from "../../../model/lock.js";
import type { FaultProxy } from "../../../services/contract/host.js";
import type { Child, Processes } from "../../../system/processes.js";
import { LOOPBACK } from "../../../system/sockets.js";
import { inTime, until } from "../../../system/waiting.js";

const STREAMS = { requests: "upstream", replies: "downstream" } as const;
const FOR_EVER_MS = 2 ** 31;
const PORT_ATTEMPTS = 5;
/** Nothing can listen on port 0. */
const NOWHERE = `${LOOPBACK}:0`;

/** One Toxiproxy process, which carries the links of every trial. */
export class Toxiproxy {
  /** It drops an idle connection well before the server would. */
  private readonly agent = new Agent({ keepAlive: true, timeout: 30_000 });
  private readonly api: Api;
  private proxies = 0;

  constructor(
    /** Of its API. */
    readonly port: number,
    /** Resolves if the process ends of its own accord. */
    readonly death: Promise<Error>,
  ) {
    this.api = new Api(`http://${LOOPBACK}:${port}`);
    // The client's own transport has no timeout, drops the server's error text, and may obey HTTP_PROXY.
    Object.assign(this.api.getApi(), {
      get: (url: string) => this.request("GET", url),
      post: (url: string, body: unknown) => this.request("POST", url, body),
      delete: (url: string) => this.request("DELETE", url),
    });
  }

  static async start(processes: Processes, program: string): Promise<Toxiproxy> {
    for (let attempt = 1; ; attempt++) {
      const port = await getPort({ host: LOOPBACK });
      const args = ["-host", LOOPBACK, "-port", String(port)];
      const child = processes.start(program, args, { env: { LOG_LEVEL: "info" }, stdout: "pipe" });
      const toxiproxy = new Toxiproxy(port, deathOf(child));
      if (await toxiproxy.getsItsPort(child)) return toxiproxy;
      await child.kill();
      if (attempt === PORT_ATTEMPTS) throw new Error(`toxiproxy-server found no free port: ${child.lastLine}`);
    }
  }

  async proxyTo(port: number): Promise<FaultProxy> {
    const name = `link-${++this.proxies}`;
    return new LinkProxy(
      await this.api.createProxy({ name, listen: `${LOOPBACK}:0`, upstream: `${LOOPBACK}:${port}` }),
    );
  }

  close(): void {
    this.agent.destroy();
  }

  private async getsItsPort(child: Child): Promise<boolean> {
    let death: Error | undefined;
    void this.death.then((error) => {
      death = error;
    });
    const portIsTaken = (): boolean => child.output.includes("address already in use");
    await until("toxiproxy-server to start", async () => {
      if (death) throw death;
      if (!child.output.includes("HTTP server")) return false;
      return portIsTaken() || this.api.getAll().then(Boolean, () => false);
    });
    return !portIsTaken();
  }

  private async request(method: string, url: string, body?: unknown): Promise<{ data: unknown }> {
    const responded = new Promise<IncomingMessage>((resolve, reject) => {
      request(url, { method, agent: this.agent }, resolve)
        .on("error", (error) => reject(new Error(`toxiproxy-server cannot be reached: ${error.message}`)))
        .end(JSON.stringify(body));
    });
    const response = await inTime("toxiproxy-server to answer", responded);
    const answer = await text(response);
    if ((response.statusCode ?? 500) >= 400) throw new Error(`toxiproxy-server refused a request: ${answer.trim()}`);
    return { data: answer ? JSON.parse(answer) : undefined };
  }
}

function deathOf(child: Child): Promise<Error> {
  return new Promise((resolve) => {
    void child.ended.then((how) => child.killed || resolve(new Error(`toxiproxy-server ended (${how}).`)));
  });
}

/** The proxy on one link, and its toxics. */
class LinkProxy implements FaultProxy {
  readonly address: Server;
  private readonly latencies: Partial<Record<Direction, Toxic<Latency>>> = {};
  private refusal: Toxic<unknown> | undefined;
  private removed: Promise<void> | undefined;

  constructor(private readonly proxy: ToxicProxy) {
    this.address = { host: LOOPBACK, port: Number(proxy.listen.split(":").at(-1)) };
  }

  /**
   * A latency ends by being set to 0, which flushes it. Removing the toxic would too, but that blocks for 5 s on each
   * chunk that it held for a peer who has since died.
   */
  async setLatency(direction: Direction, ms: number): Promise<void> {
    const attributes = { latency: Math.min(Math.ceil(ms), FOR_EVER_MS), jitter: 0 };
    const toxic = { name: direction, type: "latency", stream: STREAMS[direction], toxicity: 1, attributes } as const;
    this.latencies[direction] = await (this.latencies[direction]?.update(toxic) ?? this.proxy.addToxic(toxic));
  }

  async setRefusing(on: boolean): Promise<void> {
    await this.refusal?.remove();
    const toxic = { name: "refuse", type: "reset_peer", stream: STREAMS.requests, toxicity: 1 } as const;
    this.refusal = on ? await this.proxy.addToxic({ ...toxic, attributes: { timeout: 0 } }) : undefined;
  }

  /** It keeps its own port and forgets the server's, so whoever goes on dialling reaches no other trial's on either. */
  async sever(): Promise<void> {
    await this.proxy.update({ enabled: true, listen: this.proxy.listen, upstream: NOWHERE });
  }

  dispose(): Promise<void> {
    this.removed ??= this.proxy.remove();
    return this.removed;
  }
}
