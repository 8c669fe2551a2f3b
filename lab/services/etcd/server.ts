import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { findExecutable, isAtLeast, type Prerequisite } from "../../system/programs.js";
import { LOOPBACK } from "../../system/sockets.js";
import { type Launcher, SMALL_GO_SERVER } from "../contract/launcher.js";
import type { MemberConfig } from "../sessions/members.js";

/** The oldest that is known to keep its data through a kill when it does not sync. */
const OLDEST = "3.4.16";

export async function findEtcd(): Promise<Prerequisite> {
  const program = await findExecutable("etcd", "LOCKLAB_ETCD", ["/usr/bin", "/usr/local/bin"]);
  const { path, version = "0", howToGet } = program;
  if (path === undefined || isAtLeast(version, OLDEST)) return program;
  return { name: "etcd", howToGet: `${path} is not etcd ${OLDEST} or later. ${howToGet}` };
}

/** A lone member elects itself at once. Three get time enough not to depose a leader that the machine held up. */
const electionMs = (members: number): number => (members === 1 ? 100 : 250);

/** The fewest that it allows. Ticking is most of what a member costs, and nothing but an election waits for a tick. */
const TICKS_PER_ELECTION = 5;

const urlOf = (port = 0, host = LOOPBACK): string => `http://${host}:${port}`;

/** Go sends nothing for a loopback address through a proxy. The lab's goes by the port alone. */
const PROXIED_HOST = "0.0.0.0";

export const etcdLauncher = (file: string): Launcher<MemberConfig> => ({
  name: "etcd",
  ready: /serving client traffic/,
  // A member whose leader changes as it joins waits over 5 s before it tries again.
  readyWithinMs: 60_000,
  async prepare(folder, { index, ports, proxyPort }) {
    const [port = 0, peerPort] = ports[index] ?? [];
    const peerHost = proxyPort ? PROXIED_HOST : LOOPBACK;
    const settings = {
      name: `member-${index}`,
      "data-dir": join(folder, "member"),
      "listen-client-urls": urlOf(port),
      "advertise-client-urls": urlOf(port),
      "listen-peer-urls": urlOf(peerPort),
      "initial-advertise-peer-urls": urlOf(peerPort, peerHost),
      "initial-cluster": ports.map(([, peer], member) => `member-${member}=${urlOf(peer, peerHost)}`).join(),
      "election-timeout": electionMs(ports.length),
      "heartbeat-interval": electionMs(ports.length) / TICKS_PER_ELECTION,
      "pre-vote": true,
      // It still writes before it answers, so only a crash of the machine loses data.
      "unsafe-no-fsync": true,
      "enable-grpc-gateway": true,
      logger: "zap",
      "log-outputs": ["stderr"],
    };
    // Given a file, etcd ignores the user's ETCD_* variables. JSON is YAML.
    const config = join(folder, "etcd.yml");
    await writeFile(config, JSON.stringify(settings));
    const proxy = proxyPort && { HTTP_PROXY: `socks5://${LOOPBACK}:${proxyPort}`, NO_PROXY: "", no_proxy: "" };
    // Before 3.6 it starts on Arm only when told that it may.
    return {
      file,
      port,
      args: ["--config-file", config],
      env: { ...SMALL_GO_SERVER, ETCD_UNSUPPORTED_ARCH: process.arch, ...proxy },
    };
  },
});
