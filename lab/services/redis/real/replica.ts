import { until } from "../../../system/waiting.js";
import type { FaultProxy, ServiceHost } from "../../contract/host.js";
import type { RealServer } from "../../contract/server.js";
import { Admin } from "./admin.js";

/** A server that follows a master through Toxiproxy. */
export class Replica {
  private readonly admin: Admin;
  private proxy: FaultProxy | undefined;
  private synced = false;
  private lagMs = 0;

  constructor(
    private readonly trial: Pick<ServiceHost, "startProxy">,
    readonly server: RealServer,
  ) {
    this.admin = new Admin(server.port);
  }

  /** Only begins the sync, which a lag holds up like any other traffic. */
  async follow(masterPort: number, lagMs: number): Promise<FaultProxy> {
    this.synced = false;
    const proxy = await this.trial.startProxy(masterPort);
    this.proxy = proxy;
    if (lagMs > 0) await this.setLag(lagMs);
    await this.admin.call("REPLICAOF", proxy.address.host, String(proxy.address.port));
    return proxy;
  }

  /** In a Cluster it dials the address that its master announces, which is that of `proxy`. */
  async followInCluster(masterId: string, proxy: FaultProxy): Promise<void> {
    this.proxy = proxy;
    await this.admin.call("CLUSTER", "REPLICATE", masterId);
  }

  /** Resolves when the master's writes really reach it. */
  async sync(master: Admin): Promise<void> {
    if (this.synced) return;
    await until("a replica to sync", () => this.isLinked());
    // A link is up before writes flow. PUBLISH is replicated like a write, and leaves no key.
    await master.call("PUBLISH", "locklab:replica", "");
    await master.call("WAIT", "1", "0");
    this.synced = true;
  }

  async setLag(ms: number): Promise<void> {
    this.lagMs = ms;
    await this.proxy?.setLatency("replies", ms);
  }

  /** Resolves when it has all that the master has written, so that only a planned lag loses writes, and never load. */
  async catchUp(master: Admin): Promise<void> {
    if (this.lagMs > 0) return;
    const written = await offsetOf(master);
    await until("a replica to catch up", async () => (await offsetOf(this.admin)) >= written);
  }

  /** Makes it a master with the data that it has. What the link still holds is lost. */
  async unfollow(): Promise<void> {
    const { proxy } = this;
    this.proxy = undefined;
    await this.admin.call("REPLICAOF", "NO", "ONE");
    await proxy?.dispose();
  }

  private async isLinked(): Promise<boolean> {
    return String(await this.admin.call("INFO", "replication")).includes("master_link_status:up");
  }
}

async function offsetOf(admin: Admin): Promise<number> {
  return Number(/master_repl_offset:(\d+)/.exec(String(await admin.call("INFO", "replication")))?.[1]);
}
