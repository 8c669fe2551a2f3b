import type { FaultKind } from "./fault-kinds.js";
import type { Plan } from "./plan.js";

export const SERVICE_NAMES = ["redis", "etcd", "zookeeper", "consul", "postgres"] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

export type OtherService = Exclude<ServiceName, "redis">;

export const OTHER_SERVICES: OtherService[] = SERVICE_NAMES.filter((service) => service !== "redis");

/** What the lab knows of a lock service without starting it. */
export interface Service {
  title: string;
  /** The npm package that its reference locks use. */
  client: string;
  /** What `{url}` stands for. */
  url: string;
  /** What a lock finds in its environment. */
  variables: Record<string, string>;
  /** What ends a session, where it has sessions. */
  sessionsEndBy?: "silence" | "disconnection";
  /** The faults that cannot be made on it, and why. */
  lacks: Partial<Record<FaultKind, string>>;
}

const withoutRedisParts = (title: string): Service["lacks"] => ({
  "script-flush": `${title} has no script cache.`,
  eviction: `${title} evicts nothing.`,
  "server-error": `READONLY, LOADING, OOM and CLUSTERDOWN are errors of Redis, and not of ${title}.`,
});

function byConsensus(title: string): Service["lacks"] {
  const reason = `${title} answers only when a majority has a write, so no replica lags. leader-loss is its failover.`;
  return {
    ...withoutRedisParts(title),
    failover: reason,
    "replication-lag": reason,
    "server-clock-jump": `${title} times its sessions on a monotonic clock, which does not jump.`,
  };
}

const ONE_CONSUL = "The lab starts one Consul server, and no cluster.";
const NO_STANDBY = "The lab starts no standby for PostgreSQL.";

export const SERVICES: Record<ServiceName, Service> = {
  redis: {
    title: "Redis",
    client: "ioredis",
    url: "redis://{host}:{port}",
    variables: { REDIS_URL: "{url}", REDIS_HOST: "{host}", REDIS_PORT: "{port}" },
    lacks: {
      "session-loss": "Redis has no sessions. This is for a lock on another service, such as --lock etcd.",
      "leader-loss": "Redis has no consensus, and failover is its way to lose a leader. Try --lock etcd.",
      "member-partition": "Redis has no members that agree by consensus. Try --lock etcd.",
    },
  },
  etcd: {
    title: "etcd",
    client: "etcd3",
    url: "http://{host}:{port}",
    // gRPC sends even loopback through a proxy that the environment names.
    variables: { ETCD_ENDPOINTS: "{url}", no_proxy: "{host}", no_grpc_proxy: "{host}" },
    sessionsEndBy: "silence",
    lacks: byConsensus("etcd"),
  },
  zookeeper: {
    title: "ZooKeeper",
    client: "node-zookeeper-client",
    url: "{host}:{port}",
    variables: { ZOOKEEPER_HOSTS: "{url}" },
    sessionsEndBy: "silence",
    lacks: byConsensus("ZooKeeper"),
  },
  consul: {
    title: "Consul",
    client: "consul",
    url: "http://{host}:{port}",
    variables: { CONSUL_HTTP_ADDR: "{url}" },
    sessionsEndBy: "silence",
    lacks: { ...byConsensus("Consul"), "leader-loss": ONE_CONSUL, "member-partition": ONE_CONSUL },
  },
  postgres: {
    title: "PostgreSQL",
    client: "pg",
    url: "postgres://postgres@{host}:{port}/postgres",
    variables: {
      DATABASE_URL: "{url}",
      PGHOST: "{host}",
      // libpq prefers this to any host, so one that the user's shell has set must not stay.
      PGHOSTADDR: "{host}",
      PGPORT: "{port}",
      PGUSER: "postgres",
      PGDATABASE: "postgres",
      PGSSLMODE: "disable",
      // The server's zone, so that a timestamp without one means the same to a client and to the lab.
      TZ: "UTC",
    },
    sessionsEndBy: "disconnection",
    lacks: {
      ...withoutRedisParts("PostgreSQL"),
      failover: NO_STANDBY,
      "replication-lag": NO_STANDBY,
      "leader-loss": NO_STANDBY,
      "member-partition": NO_STANDBY,
    },
  },
};

/** A server rounds a shorter session up, or is slow to end it, and the checks would take that for the lock's doing. */
export const SHORTEST_SESSION_MS = 1000;

/** Whether a variable's value has a place for a server's address. */
export const namesServer = (value: string): boolean => /\{(url|host|port)\}/.test(value);

export const hasFault = (service: ServiceName, kind: FaultKind): boolean => !SERVICES[service].lacks[kind];

/** Why one of the plan's faults cannot be made on this service. */
export const unsupportedOnService = (service: ServiceName, { faults }: Pick<Plan, "faults">): string | undefined =>
  faults.map(({ kind }) => SERVICES[service].lacks[kind]).find(Boolean);
