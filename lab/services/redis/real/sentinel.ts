import { MASTER_NAME } from "../../../model/deployment.js";
import type { NodeOptions } from "../../contract/node.js";
import type { Admin } from "./admin.js";
import type { FailoverDeployment } from "./elected.js";
import type { RedisHost } from "./launcher.js";
import { type Member, NEVER_MS, startMember, tellAll, untilAll } from "./member.js";
import { Replica } from "./replica.js";

const QUORUM = 2;
/** The replica is judged by it too, and is passed over if a busy machine keeps it silent for longer. */
const DOWN_AFTER_MS = 400;
/** An attempt that fails is made again after twice this. */
const FAILOVER_TIMEOUT_MS = 1500;

/** While they find each other, and while they elect. */
const HURRIED = { "info-period": 200, "publish-period": 200 };
/** Redis's own periods, which cost a tenth as much. */
const AT_REST = { "info-period": 10_000, "publish-period": 2000 };
/**
 * A Sentinel stands for leader once it has asked the others and heard that the master is down. Only one asks, and the
 * others answer and vote, so no vote is split.
 */
const CANDIDATE_ASKS_MS = 100;

const setTimeouts = (sentinels: Member[], timeouts: Record<string, number>): Promise<void> =>
  tellAll(sentinels, "SENTINEL", "SET", MASTER_NAME, ...Object.entries(timeouts).flat());

const setPeriods = (sentinels: Member[], periods: Record<string, number>): Promise<void> =>
  tellAll(sentinels, "SENTINEL", "DEBUG", ...Object.entries(periods).flat());

/** Until `failover-timeout` has passed, Sentinels also leave the replica on the proxy that it has to itself. */
const makePatient = (sentinels: Member[]): Promise<void> =>
  setTimeouts(sentinels, { "down-after-milliseconds": NEVER_MS, "failover-timeout": NEVER_MS });

/** A master, its replica and three Sentinels. */
export async function startSentinel(trial: RedisHost, { jumpsClock }: NodeOptions): Promise<FailoverDeployment> {
  const server = (): Promise<Member> => startMember(trial, "plain", jumpsClock);
  const sentinel = (): Promise<Member> => startMember(trial, "sentinel");
  const [first, successor, ...voters] = await Promise.all([server(), server(), sentinel(), sentinel(), sentinel()]);
  const [candidate] = voters;

  const { host, port } = successor.front.address;
  await successor.admin.configure({ "replica-announce-ip": host, "replica-announce-port": port });
  const replica = new Replica(trial, successor.server);
  const replication = await replica.follow(first.server.peerPort, 0);
  // A client passes over a replica that seems to follow another master.
  first.endpoint.proxyPorts.push(replication.address.port);
  await replica.sync(first.admin);

  await Promise.all(voters.map((voter) => watch(voter, first, voter === candidate ? CANDIDATE_ASKS_MS : NEVER_MS)));
  await untilAll("the Sentinels to find each other and the replica", voters, async (admin) => {
    const [others, replicas] = await Promise.all([listed(admin, "SENTINELS"), listed(admin, "REPLICAS")]);
    const peers = others.filter((other) => other.get("flags") === "sentinel");
    return peers.length === voters.length - 1 && replicas[0]?.get("master-link-status") === "ok";
  });
  await setPeriods(voters, AT_REST);

  const elect = async (): Promise<void> => {
    await setPeriods(voters, HURRIED);
    await Promise.all([
      setTimeouts(voters, { "down-after-milliseconds": DOWN_AFTER_MS }),
      setTimeouts([candidate], { "failover-timeout": FAILOVER_TIMEOUT_MS }),
    ]);
    await untilAll("the Sentinels to promote the replica", voters, async (admin) => {
      const [master] = await listed(admin, "MASTERS");
      return master?.get("port") === String(port);
    });
    await Promise.all([makePatient(voters), setPeriods(voters, AT_REST)]);
  };
  const shard = { first, successor, replica, waysToFirst: [first.front, replication], elect };
  return { shards: [shard], shardOf: () => 0, entry: voters };
}

async function watch(sentinel: Member, master: Member, askPeriodMs: number): Promise<void> {
  const { admin, front } = sentinel;
  // A stall of the machine must not put it in TILT.
  await setPeriods([sentinel], { ...HURRIED, "ask-period": askPeriodMs, "tilt-trigger": NEVER_MS });
  await admin.call("SENTINEL", "CONFIG", "SET", "announce-ip", front.address.host);
  await admin.call("SENTINEL", "CONFIG", "SET", "announce-port", front.address.port);
  const { host, port } = master.front.address;
  await admin.call("SENTINEL", "MONITOR", MASTER_NAME, host, port, QUORUM);
  await makePatient([sentinel]);
}

/** The fields of each instance of one kind that a Sentinel knows. */
async function listed(admin: Admin, kind: "MASTERS" | "REPLICAS" | "SENTINELS") {
  const rows = await admin.call<string[][]>("SENTINEL", kind, ...(kind === "MASTERS" ? [] : [MASTER_NAME]));
  return rows.map((row) => new Map(row.flatMap((name, at) => (at % 2 === 0 ? [[name, row[at + 1]] as const] : []))));
}
