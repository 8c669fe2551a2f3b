import { range } from "../../model/numbers.js";
import type { ServiceModule, StartNodes } from "../contract/service.js";
import { startCluster } from "./real/cluster.js";
import { respDialect } from "./real/dialect.js";
import { ElectedNode } from "./real/elected.js";
import { type RedisMode, redisLauncher } from "./real/launcher.js";
import { advice, findRedis, makerOf, refusal } from "./real/program.js";
import { startSentinel } from "./real/sentinel.js";
import { StandaloneNode } from "./real/standalone.js";
import { requests } from "./requests.js";

const ELECTING = { sentinel: startSentinel, cluster: startCluster };

const startNodes: StartNodes<RedisMode> = async (trial, options) =>
  options.deployment === "standalone"
    ? Promise.all(range(options.count).map(() => StandaloneNode.start(trial, options)))
    : [new ElectedNode(trial.clock, await ELECTING[options.deployment](trial, options))];

export default {
  programs: async () => [await findRedis()],
  refusal,
  advice,
  dockerfile: "Dockerfile",
  launcher: async ({ path }) => ({ ...redisLauncher(path), title: await makerOf(path) }),
  dialect: respDialect,
  requests,
  nodes: () => startNodes,
} satisfies ServiceModule<RedisMode>;
