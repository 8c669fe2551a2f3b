import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Reuse } from "../sessions/member-pool.js";
import { askFourLetters } from "./connection.js";
import { closeSession, type LabSession, withSession } from "./lab-session.js";
import { ANY_VERSION, leaderAmong, sessionsInDump } from "./observer.js";
import { statIn } from "./protocol.js";
import { termsOf } from "./seen-sessions.js";

/** The nodes that a server comes with, and their children. */
const OWN_NODES: Record<string, string[]> = {
  "/": ["zookeeper"],
  "/zookeeper": ["config", "quota"],
  "/zookeeper/config": [],
  "/zookeeper/quota": [],
};

/** What is left to tell a kept server from a new one is a higher zxid, as any that has been in use has. */
export const reuse: Reuse = {
  async clear(ports) {
    const reports = await Promise.all(ports.map((port) => askFourLetters(port, "srvr")));
    // Watches go with their connections. The one that is left is this question's.
    if (!reports.every((report) => /^Connections: 1$/m.test(report))) throw new Error("A client is still connected.");
    const leaderPort = ports[leaderAmong(reports)] ?? 0;
    const listSessions = async (): Promise<string[]> => sessionsInDump(await askFourLetters(leaderPort, "dump"));
    // The sessions go first, since a request that is still on its way then fails.
    for (const name of await listSessions()) {
      const terms = termsOf(name, ports);
      if (!terms) return false;
      await closeSession(leaderPort, terms);
    }
    await withSession(leaderPort, (session) => removeChildren(session, "/"));
    const areAsNew = await Promise.all(ports.map((port) => withSession(port, isAsNew)));
    if ((await listSessions()).length > 0) throw new Error("A session has yet to end.");
    return areAsNew.every(Boolean);
  },
  // A sequential node takes its number from its parent, and the root cannot be made anew.
  isSpoiltBy: ({ key }) => /^\/[^/]*\d{10}$/.test(key),
};

async function removeChildren(session: LabSession, path: string): Promise<void> {
  const names = (await session.call("getChildren2", path, false))?.strings() ?? [];
  const remove = async (child: string): Promise<void> => {
    await removeChildren(session, child);
    await session.call("delete", child, ANY_VERSION);
  };
  const children = names.map((name) => posix.join(path, name));
  await Promise.all(children.filter((child) => !(child in OWN_NODES)).map(remove));
}

async function isAsNew(session: LabSession): Promise<boolean> {
  await session.call("sync", "/");
  for (const [path, children] of Object.entries(OWN_NODES)) {
    const node = await session.call("getChildren2", path, false);
    if (!node || !isDeepStrictEqual(node.strings().sort(), children)) return false;
    const { dataChanges, aclChanges } = statIn(node);
    // The server itself writes its members into this one, at version -1.
    if (dataChanges > 0 || aclChanges > 0) return false;
  }
  return true;
}
