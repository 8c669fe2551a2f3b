import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Processes } from "../../system/processes.js";
import { LOOPBACK } from "../../system/sockets.js";
import type { Launcher } from "../contract/launcher.js";
import type { MemberConfig } from "../sessions/members.js";
import { classArchive } from "./class-archive.js";
import { classPathOf } from "./programs.js";

export const LONGEST_SESSION_MS = 24 * 3_600_000;

const SETTINGS = {
  // A session ends at the first tick after its timeout.
  tickTime: 50,
  minSessionTimeout: 1,
  maxSessionTimeout: LONGEST_SESSION_MS,
  // In ticks. A killed leader is known by its closed connections, and a slow one is not to be deposed.
  initLimit: 1200,
  syncLimit: 1200,
  maxClientCnxns: 0,
  clientPortAddress: LOOPBACK,
  "admin.enableServer": false,
  "4lw.commands.whitelist": "*",
  "metricsProvider.className": "org.apache.zookeeper.metrics.impl.NullMetricsProvider",
  // What a killed process wrote is with the system already.
  forceSync: "no",
  preAllocSize: 64,
  // The observer reads every node.
  skipACL: "yes",
};

const ISOLATED_SETTINGS = {
  // How long a follower that is cut off goes on answering: 10 s, as with the settings that ZooKeeper ships.
  syncLimit: 10_000 / SETTINGS.tickTime,
  // How long a new leader waits for followers before there is another election.
  initLimit: 5000 / SETTINGS.tickTime,
};

const proxyFlags = (port: number): string[] => [
  ...[`-DsocksProxyHost=${LOOPBACK}`, `-DsocksProxyPort=${port}`, "-DsocksNonProxyHosts="],
  // A member that finds nobody asks ever more rarely, and would be up to a minute late to rejoin.
  "-Dzookeeper.fastleader.maxNotificationInterval=400",
];

/** Each speaks once the client port is bound: the first on a single server, the second on one of three. */
const READY_LOGGERS = [
  "org.apache.zookeeper.server.ContainerManager",
  "org.apache.zookeeper.server.quorum.FastLeaderElection",
];

/** A release logs through Logback, and Debian's build through SLF4J's simple logger. */
const LOGBACK = `<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder><pattern>%m%n</pattern></encoder></appender>
  ${READY_LOGGERS.map((name) => `<logger name="${name}" level="info"/>`).join("")}
  <root level="error"><appender-ref ref="out"/></root>
</configuration>`;

const JVM_FLAGS = [
  ...["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx128m"],
  // With a hosts file of its own, Java asks no name server.
  "-Djdk.net.hosts.file=hosts",
  "-Djava.net.preferIPv4Stack=true",
  "-Dzookeeper.jmx.log4j.disable=true",
  // It would remove empty containers every minute, which on a kept server is at any moment of a trial.
  `-Dznode.container.checkIntervalMs=${LONGEST_SESSION_MS}`,
  "-Dlogback.configurationFile=logback.xml",
  "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
  ...READY_LOGGERS.map((name) => `-Dorg.slf4j.simpleLogger.log.${name}=info`),
];

function filesOf({ index, ports, proxyPort }: MemberConfig): Record<string, string> {
  const members = ports.map(([, peer, election], place) => [`server.${place + 1}`, `${LOOPBACK}:${peer}:${election}`]);
  const settings = [
    ...Object.entries({
      ...SETTINGS,
      ...(proxyPort && ISOLATED_SETTINGS),
      dataDir: "./state",
      clientPort: ports[index]?.[0],
    }),
    ...(members.length > 1 ? members : []),
  ];
  return {
    "zoo.cfg": settings.map(([name, value]) => `${name}=${value}\n`).join(""),
    "state/myid": String(index + 1),
    hosts: `${LOOPBACK} localhost\n`,
    "logback.xml": LOGBACK,
  };
}

export function launcher(java: string, serverJar: string, processes: Processes): Launcher<MemberConfig> {
  const commonArgs = [...JVM_FLAGS, "-cp", classPathOf(serverJar)];
  const archiveFlags = classArchive(java, commonArgs, processes);
  return {
    name: "zookeeper",
    ready: /Using checkIntervalMs|New election/,
    async prepare(folder, member) {
      if (!existsSync(join(folder, "state"))) await mkdir(join(folder, "state"));
      await Promise.all(Object.entries(filesOf(member)).map(([name, text]) => writeFile(join(folder, name), text)));
      const main = "org.apache.zookeeper.server.quorum.QuorumPeerMain";
      const flags = [...archiveFlags(), ...(member.proxyPort ? proxyFlags(member.proxyPort) : [])];
      return {
        file: java,
        args: [...flags, ...commonArgs, main, "./zoo.cfg"],
        port: member.ports[member.index]?.[0] ?? 0,
      };
    },
  };
}
