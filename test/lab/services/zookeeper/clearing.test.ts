import { expect, it, onTestFinished } from "vitest";
import { localServers } from "../../../../lab/engines/real/site/local-server.js";
import { reservePorts } from "../../../../lab/services/sessions/ports.js";
import { reuse } from "../../../../lab/services/zookeeper/clearing.js";
import zookeeper from "../../../../lab/services/zookeeper/index.js";
import { LabSession, withSession } from "../../../../lab/services/zookeeper/lab-session.js";
import { ZooKeeperObserver } from "../../../../lab/services/zookeeper/observer.js";
import { Processes } from "../../../../lab/system/processes.js";
import { describeWithPrograms } from "../../../support/real-servers.js";
import { eventually } from "../support.js";

const [java, jar] = await zookeeper.programs();
const OPEN_TO_ALL = [1, 31, "world", "anyone"];
const [PERSISTENT, EPHEMERAL_SEQUENTIAL] = [0, 3];

describeWithPrograms([java.path ?? "java", jar.path ?? "/usr/share/java/zookeeper.jar"], "a kept ZooKeeper", () => {
  it("is emptied once its clients have left, and is refused with a mark that cannot be removed", async () => {
    const processes = new Processes();
    onTestFinished(() => processes.close());
    const mode = { index: 0, ports: [(await reservePorts(3)).ports] };
    const start = localServers({ processes, launcher: zookeeper.launcher(jar, [java], processes) });
    const { port } = await start({ mode, jumpsClock: false, onDeath: () => {} });
    const clear = () => eventually(() => reuse.clear([port]));
    async function queueUp(session) {
      await session.call("create", "/locks", "", ...OPEN_TO_ALL, PERSISTENT);
      await session.call("create", "/locks/kept", "data", ...OPEN_TO_ALL, PERSISTENT);
      return (await session.call("create", "/locks/turn-", "", ...OPEN_TO_ALL, EPHEMERAL_SEQUENTIAL)).bytes();
    }

    const client = new LabSession(port);
    await client.open();
    const first = await queueUp(client);
    await expect(reuse.clear([port])).rejects.toThrow("still connected");
    client.disconnect();
    expect(await clear()).toBe(true);

    const observer = new ZooKeeperObserver([port]);
    const { entries, sessions } = await observer.look();
    expect([entries, sessions.size]).toEqual([[], 1]);
    expect(await withSession(port, queueUp)).toBe(first);
    expect((await observer.look()).entries).toMatchObject([{ key: "/locks/kept", value: "data" }]);
    observer.close();
    expect(await clear()).toBe(true);

    await withSession(port, (session) => session.call("setData", "/", "a mark", -1));
    expect(await clear()).toBe(false);
  });
});

it("counts a sequential node as a lasting mark only under the root", () => {
  const keys = ["/turn-0000000001", "/locks/turn-0000000001", "/stock"];
  expect(keys.map((key) => reuse.isSpoiltBy({ key }))).toEqual([true, false, false]);
});
