import { SLOT_RANGES } from "../../../model/deployment.js";
import type { FaultProxy } from "../../contract/host.js";
import type { NodeOptions } from "../../contract/node.js";
import { shardOfKey } from "../shards.js";
import type { Admin } from "./admin.js";
import type { FailoverDeployment } from "./elected.js";
import { isClusterUp } from "./lasting-errors.js";
import type { RedisHost } from "./launcher.js";
import { type Member, NEVER_MS, startMember, tellAll, untilAll } from "./member.js";
import { Replica } from "./replica.js";

/** The node timeout while they meet. Crossed MEETs drop links, and Valkey waits a share of it to dial again. */
const FORMING_MS = 5000;
/** The node timeout while the voters have yet to miss the master. */
const DETECTION_MS = 200;
/** And from then on. A node drops a link that is silent for half of it, and a vote lost that way costs 4 s. */
const VOTING_MS = 1000;

interface ClusterMember extends Member {
  id: string;
  bus: FaultProxy;
}

/** Three masters with a third of the slots and a replica each. */
export async function startCluster(trial: RedisHost, { jumpsClock }: NodeOptions): Promise<FailoverDeployment> {
  const start = (): Promise<ClusterMember> => startClusterMember(trial, jumpsClock);
  const pairs = await Promise.all(
    SLOT_RANGES.map(async (slots) => {
      const [first, successor] = await Promise.all([start(), start()]);
      await first.admin.call("CLUSTER", "ADDSLOTSRANGE", ...slots);
      return { first, successor, slots: slots.join("-"), replica: new Replica(trial, successor.server) };
    }),
  );
  const masters = pairs.map(({ first }) => first);
  const all = [...masters, ...pairs.map(({ successor }) => successor)];
  // Masters with the same epoch would have to settle it by gossip.
  await Promise.all(all.map(({ admin }, index) => admin.call("CLUSTER", "SET-CONFIG-EPOCH", index + 1)));
  const knowsAll = (view: View): boolean => view.size === all.length && all.every(({ id }) => view.has(id));
  await Promise.all(all.map((member, index) => meet(all.slice(index + 1), member)));
  await untilAll("the Cluster's nodes to meet", all, (admin) => viewOf(admin).then(knowsAll));

  await Promise.all(pairs.map(({ first, replica }) => replica.followInCluster(first.id, first.front)));
  await Promise.all(pairs.map(({ first, replica }) => replica.sync(first.admin)));
  // A replica is listed for clients only once the others have heard that it has had a write.
  await tellAll(masters, "FLUSHALL");
  await tellAll(masters, "WAIT", "1", "0");
  for (const member of all)
    await meet(
      all.filter((other) => other !== member),
      member,
    );
  await untilAll("the Cluster to come up", all, async (admin) => (await isClusterUp(admin)) && listsAllPairs(admin));
  // Meeting again drops links, and what is published before they are back is lost.
  await untilAll("the Cluster's links to be back", all, (admin) => isLinkedTo(all.length - 1, admin));
  await setNodeTimeout(all, NEVER_MS);

  const shards = pairs.map((pair) => ({
    ...pair,
    waysToFirst: [pair.first.front, pair.first.bus],
    elect: () => electSuccessor(pair, masters, all),
  }));
  return { shards, shardOf: shardOfKey, entry: masters };
}

async function startClusterMember(trial: RedisHost, jumpsClock: boolean): Promise<ClusterMember> {
  const member = await startMember(trial, "cluster", jumpsClock);
  const bus = await trial.startProxy(member.server.busPort);
  await member.admin.configure({
    "cluster-announce-ip": member.front.address.host,
    "cluster-announce-port": member.front.address.port,
    "cluster-announce-bus-port": bus.address.port,
    "cluster-node-timeout": FORMING_MS,
    // However far it lags, the replica may stand.
    "cluster-replica-validity-factor": 0,
    // The other masters go on serving during an election, as those of managed services do.
    "cluster-require-full-coverage": "no",
  });
  return { ...member, bus, id: await member.admin.call("CLUSTER", "MYID") };
}

/** With a long timeout nodes gossip only once a second. A MEET tells of its sender at once, known or not. */
function meet(senders: ClusterMember[], { front, bus }: ClusterMember): Promise<void> {
  return tellAll(senders, "CLUSTER", "MEET", front.address.host, front.address.port, bus.address.port);
}

async function listsAllPairs(admin: Admin): Promise<boolean> {
  const ranges = await admin.call<unknown[][]>("CLUSTER", "SLOTS");
  return ranges.length === SLOT_RANGES.length && ranges.every((range) => range.length === 4);
}

async function electSuccessor(
  { first, successor, slots }: { first: ClusterMember; successor: ClusterMember; slots: string },
  masters: ClusterMember[],
  all: ClusterMember[],
): Promise<void> {
  const voters = masters.filter((master) => master !== first);
  const survivors = all.filter((member) => member !== first);
  await Promise.all([setNodeTimeout(voters, DETECTION_MS), setNodeTimeout([successor], VOTING_MS)]);
  await untilAll("the Cluster to miss its master", voters, async (admin) =>
    Boolean((await viewOf(admin)).get(first.id)?.flags.includes("fail")),
  );
  await setNodeTimeout(voters, VOTING_MS);
  await untilAll("the Cluster to promote the replica", survivors, async (admin) => {
    const isPromoted = (await viewOf(admin)).get(successor.id)?.slots === slots;
    return isPromoted && isClusterUp(admin);
  });
  await setNodeTimeout(survivors, NEVER_MS);
}

const setNodeTimeout = (members: Member[], ms: number): Promise<void> =>
  tellAll(members, "CONFIG", "SET", "cluster-node-timeout", ms);

/** Whether it has a link to each of the others and one from each, and is meeting nobody. */
async function isLinkedTo(others: number, admin: Admin): Promise<boolean> {
  const [view, links] = await Promise.all([viewOf(admin), admin.call<unknown[]>("CLUSTER", "LINKS")]);
  return view.size === others + 1 && links.length === 2 * others;
}

/** What one node believes of each, by id. */
type View = Map<string, { flags: string[]; masterId: string; slots: string }>;

async function viewOf(admin: Admin): Promise<View> {
  const view: View = new Map();
  const table = await admin.call("CLUSTER", "NODES");
  for (const line of table.trim().split("\n")) {
    const [id = "", , flags = "", masterId = "", ...rest] = line.split(" ");
    view.set(id, { flags: flags.split(","), masterId, slots: rest.slice(4).join(" ") });
  }
  return view;
}
