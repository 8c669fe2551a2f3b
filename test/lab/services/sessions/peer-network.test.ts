import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { PeerNetwork } from "../../../../lab/services/sessions/peer-network.js";
import { Scope } from "../../../../lab/system/scope.js";
import { eventually, listening } from "../support.js";

const samePort = async (port) => ({ port, dispose: async () => {} });

/** Three members that note what they hear, and say it back. */
async function members(fromLab = samePort) {
  const heard = [];
  const member = (place) =>
    createServer((socket) => {
      socket.on("error", () => {}).on("data", (bytes) => heard.push(`${bytes} at ${place}`));
      socket.on("end", () => socket.bytesRead > 0 && heard.push(`end at ${place}`)).pipe(socket);
    });
  const ports = await Promise.all([0, 1, 2].map((place) => listening(member(place))));
  const scope = new Scope();
  onTestFinished(() => scope.close());
  const forwarding = { fromLab, fromSite: samePort };
  const network = await PeerNetwork.open(
    { scope, forwarding },
    ports.map((port) => [0, port]),
  );

  /** Asks a member's proxy for a port. */
  async function ask(from, port) {
    const socket = connect(network.proxyPorts[from], "127.0.0.1").on("error", () => {});
    socket.write(Buffer.from([5, 1, 0]));
    await once(socket, "data");
    socket.write(Buffer.from([5, 1, 0, 1, 127, 0, 0, 1, port >> 8, port & 255]));
    return socket;
  }
  async function dial(from, to) {
    const socket = await ask(from, ports[to]);
    await once(socket, "data");
    return socket;
  }
  return { network, heard, ports, ask, dial };
}

test("holds all that passes to or from an isolated member, and delivers it afterwards", async () => {
  const { network, heard, dial } = await members();
  const [outward, inward, leaving, others] = await Promise.all([dial(0, 1), dial(1, 0), dial(0, 2), dial(1, 2)]);
  network.isolate(0);
  outward.write("out");
  inward.write("in");
  leaving.end("bye");
  const late = dial(2, 0).then(() => heard.push("dialled"));
  for (const word of ["one", "two"]) {
    others.write(word);
    await once(others, "data");
  }
  expect(heard).toEqual(["one at 2", "two at 2"]);

  network.heal();
  await late;
  await eventually(() =>
    expect(heard.slice(2).sort()).toEqual(["bye at 2", "dialled", "end at 2", "in at 0", "out at 1"]),
  );
});

test("hangs up on a member that dials anything but another member", async () => {
  const { network, ask } = await members();
  let strangers = 0;
  const socket = await ask(0, await listening(createServer(() => strangers++)));
  await once(socket.resume(), "close");
  expect([strangers, network.carries(0)]).toEqual([0, false]);
});

test("refuses a dial where the way to the member takes it and then resets it, as a container's does", async () => {
  const port = await listening(createServer((socket) => socket.resetAndDestroy()));
  const { ports, ask } = await members(() => samePort(port));
  const socket = await ask(0, ports[1]);
  const said = [];
  await once(
    socket.on("data", (bytes) => said.push(bytes)),
    "close",
  );
  expect(said).toEqual([]);
});
