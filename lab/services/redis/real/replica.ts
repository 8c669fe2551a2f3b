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
    await this.admin.call("REPLICAOF", proxy.address.host, proxy.address.port);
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
    await until("a replica to sync", async () => (await replicationOf(this.admin)).includes("master_link_status:up"));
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
}

const replicationOf = (admin: Admin): Promise<string> => admin.call("INFO", "replication");

const offsetOf = async (admin: Admin): Promise<number> =>
  Number(/master_repl_offset:(\d+)/.exec(await replicationOf(admin))?.[1]);
