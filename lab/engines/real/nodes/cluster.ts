import { LAST_MAIN_SLOT } from "../../../model/deployment.js";
import type { LinkProxy } from "../links/toxiproxy.js";
import type { Admin } from "../servers/admin.js";
import { Replica } from "../servers/replica.js";
import { ownProxy, type TrialContext } from "../trial-context.js";
import type { Electorate } from "./elected.js";
import type { Witness } from "./endpoint.js";
import { type Member, NEVER_MS, startMember, tellAll, untilAll } from "./member.js";
import type { NodeOptions } from "./node.js";

/** The node timeout while they meet. Crossed MEETs drop links, and Valkey waits a share of it to dial again. */
const FORMING_MS = 5000;
/** The node timeout while the voters have yet to miss the master. */
const DETECTION_MS = 200;
/** And from then on. A node drops a link that is silent for half of it, and a vote lost that way costs 4 s. */
const VOTING_MS = 1000;

interface ClusterMember extends Member {
  id: string;
  bus: LinkProxy;
}

/** A master with nearly every slot, its replica, and two masters with a slot each. */
export async function startCluster(trial: TrialContext, { jumpsClock }: NodeOptions): Promise<Electorate> {
  const [first, heir, ...voters] = await Promise.all([
    startClusterMember(trial, jumpsClock),
    startClusterMember(trial, jumpsClock),
    startVoter(trial, LAST_MAIN_SLOT + 1),
    startVoter(trial, LAST_MAIN_SLOT + 2),
  ]);
  await first.admin.call("CLUSTER", "ADDSLOTSRANGE", "0", String(LAST_MAIN_SLOT));
  const all = [first, heir, ...voters];
  // Masters with the same epoch would have to settle it by gossip.
  await Promise.all(all.map(({ admin }, index) => admin.call("CLUSTER", "SET-CONFIG-EPOCH", String(index + 1))));
  await meetUntil(all, (view) => view.size === all.length && all.every(({ id }) => view.has(id)));

  const replica = new Replica(trial, heir.server);
  await replica.followInCluster(first.id, first.front);
  await meetUntil(all, (view) => view.get(heir.id)?.masterId === first.id);
  await Promise.all([replica.sync(first.admin), untilAll("the Cluster to come up", all, isUp)]);
  await setNodeTimeout(all, NEVER_MS);

  const elect = (): Promise<void> => electHeir(first, heir, voters);
  return { first, heir, voters, entry: [...voters, first], replica, waysToFirst: [first.front, first.bus], elect };
}

async function startClusterMember(trial: TrialContext, jumpsClock: boolean): Promise<ClusterMember> {
  const member = await startMember(trial, "cluster", jumpsClock);
  const bus = await ownProxy(trial, member.server.busPort);
  const settings = {
    "cluster-announce-ip": member.front.address.host,
    "cluster-announce-port": member.front.address.port,
    "cluster-announce-bus-port": bus.address.port,
    "cluster-node-timeout": FORMING_MS,
    // However far it lags, the replica may stand.
    "cluster-replica-validity-factor": 0,
  };
  await member.admin.call("CONFIG", "SET", ...Object.entries(settings).flat().map(String));
  return { ...member, bus, id: String(await member.admin.call("CLUSTER", "MYID")) };
}

async function startVoter(trial: TrialContext, slot: number): Promise<ClusterMember> {
  const voter = await startClusterMember(trial, false);
  await voter.admin.call("CLUSTER", "ADDSLOTS", String(slot));
  voter.endpoint.witness = refusingKeys(trial, voter.admin, slot);
  return voter;
}

/** A key on a voter would be missing from the history, and no verdict could be trusted. */
function refusingKeys({ director }: TrialContext, admin: Admin, slot: number): Witness {
  const message = `The lock wrote a key in slot ${slot}, where the lab's Cluster watches no keys. Give it another name.`;
  return {
    reports: false,
    async changes() {
      if ((await admin.call("DBSIZE")) !== 0) director.fail({ kind: "unsupported", message });
      return [];
    },
  };
}

/** With a long timeout nodes gossip only once a second. A MEET tells of its sender at once, known or not. */
async function meetUntil(members: ClusterMember[], isRight: (view: View) => boolean): Promise<void> {
  for (const member of members) {
    const others = members.filter((other) => other !== member);
    const { host, port } = member.front.address;
    await tellAll(others, "CLUSTER", "MEET", host, String(port), String(member.bus.address.port));
  }
  await untilAll("the Cluster's nodes to meet", members, async (admin) => isRight(await viewOf(admin)));
}

async function electHeir(first: ClusterMember, heir: ClusterMember, voters: ClusterMember[]): Promise<void> {
  const survivors = [heir, ...voters];
  await Promise.all([setNodeTimeout(voters, DETECTION_MS), setNodeTimeout([heir], VOTING_MS)]);
  await untilAll("the Cluster to miss its master", voters, async (admin) =>
    Boolean((await viewOf(admin)).get(first.id)?.flags.includes("fail")),
  );
  await setNodeTimeout(voters, VOTING_MS);
  await untilAll("the Cluster to promote the replica", survivors, async (admin) => {
    const isPromoted = (await viewOf(admin)).get(heir.id)?.slots === `0-${LAST_MAIN_SLOT}`;
    return isPromoted && isUp(admin);
  });
  await setNodeTimeout(survivors, NEVER_MS);
}

const setNodeTimeout = (members: Member[], ms: number): Promise<void> =>
  tellAll(members, "CONFIG", "SET", "cluster-node-timeout", String(ms));

const isUp = async (admin: Admin): Promise<boolean> =>
  String(await admin.call("CLUSTER", "INFO")).includes("cluster_state:ok");

/** What one node believes of each, by id. */
type View = Map<string, { flags: string[]; masterId: string; slots: string }>;

async function viewOf(admin: Admin): Promise<View> {
  const view: View = new Map();
  const table = String(await admin.call("CLUSTER", "NODES"));
  for (const line of table.trim().split("\n")) {
    const [id = "", , flags = "", masterId = "", ...rest] = line.split(" ");
    view.set(id, { flags: flags.split(","), masterId, slots: rest.slice(4).join(" ") });
  }
  return view;
}
