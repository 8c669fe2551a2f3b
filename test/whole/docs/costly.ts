// The manual's commands that are too slow to run as they stand, or that need the network, apt or Docker.

const DOCKER = "test/lab/engines/real/docker";

/** Run with a smaller budget: the first pattern that matches is replaced. */
export const BOUNDED: [RegExp, string][] = [
  [/locklab test my-lock\.ts (--trials 400000|--time 8h).*/, "$& --trials 4"],
  [/(--no locklab test |locklab test test\/)my-lock\.ts$/, "$& --trials 4"],
  [/locklab test 1-two-steps\.ts$/, "$& --trials 30"],
  // test/lab/cli/run.test.ts runs the whole suite.
  [/^npm start$/, "$& -- calm"],
  [/locklab compare$/, "$& --service consul"],
  [/locklab experiment jepsen-etcd$/, "$& --time 10s --trials 1"],
  // These two scripts would rebuild dist/ under the other tests.
  [/^npm run soak$/, "node dist/bench/soak.js watchdog --trials 4"],
  [/^npm run bench -- targets check$/, "node dist/bench/main.js library"],
];

/** Run by another test or by CI: the command, the file that runs it, and the words with which it does. */
export const RUN_ELSEWHERE: [RegExp, string, string][] = [
  [/^npm ci$/, ".ci/run", "npm ci"],
  [/^npm (test|run build)$/, ".ci/run", "npm run test:rest"],
  [/^(LOCKLAB_SEEDS=\d+ )?npx vitest run test\/\S+$/, "vitest.config.ts", "test/**/*.test.ts"],
  [/^npm pack$/, "test/whole/package/support.ts", "npm pack"],
  [/^bash scripts\/install-real-engine\.sh$/, ".ci/run", "scripts/install-real-engine.sh"],
  [/^bash scripts\/install-exec-examples\.sh$/, ".ci/run", "scripts/install-exec-examples.sh"],
  [/^eval "\$\(bash scripts\/private-docker\.sh start\)"$/, ".ci/run", "scripts/private-docker.sh start"],
  [/^bash scripts\/private-docker\.sh stop$/, ".ci/run", "scripts/private-docker.sh stop"],
  [/^npm install --save-dev \S+locklab-[\d.]+tgz$/, "test/whole/package/install.test.ts", "tarball("],
  [/locklab workshop( my-locks)?$/, "test/workshop/server-process.ts", '["workshop", "--port", "0"]'],
  [/locklab workshop export site$/, "test/workshop/export.test.ts", '["workshop", "export", folder]'],
  [/locklab run --engine real$/, "test/lab/engines/real/suite.test.ts", '"run", "--engine", "real"'],
  [/ --lock naive-del --confirm$/, "test/lab/engines/real/suite.test.ts", '"--lock", "naive-del", "--confirm"'],
  [/ --exec "\S+python \S+lock\.py"$/, "test/lab/engines/real/clients/exec/examples.test.ts", "redis-py/lock.py"],
  [/ --exec \S+redislock\/lock$/, "test/lab/engines/real/clients/exec/examples.test.ts", "redislock/lock"],
  [
    / --exec "java @\S+lock\.args"$/,
    "test/lab/engines/real/clients/exec/examples.test.ts",
    "redisson/target/lock.args",
  ],
  [/locklab run session-expiry$/, `${DOCKER}/services.test.ts`, '"session-expiry"'],
  [/ --lock fenced --engine docker$/, `${DOCKER}/commands.test.ts`, '"--lock", "fenced", "--engine", "docker"'],
  [/ --lock fenced --confirm-on docker$/, `${DOCKER}/commands.test.ts`, '"--lock", "fenced", "--confirm-on", "docker"'],
  [/^docker compose up --wait$/, `${DOCKER}/compose.test.ts`, 'compose("up"'],
  [/^docker compose down --volumes$/, `${DOCKER}/compose.test.ts`, 'compose("down", "--volumes"'],
  [/^docker compose exec /, `${DOCKER}/compose.test.ts`, 'readFileSync("docs/docker.md"'],
];

/** Run by no test: the command, the file that defines what it names, and the definition. */
export const NEVER_RUN: [RegExp, string, string][] = [
  // It needs the registry. `npm ci` installs the same version.
  [/^npm install .* testcontainers@12\.0\.1$/, "package.json", '"testcontainers": "12.0.1"'],
  // No image can be pulled in CI, and the stand-ins cannot build this one.
  [/^docker compose (run --rm|build) suite\b/, "docker-compose.yml", "\n  suite:\n"],
];

export const NOT_RUN_HERE = [...RUN_ELSEWHERE, ...NEVER_RUN];
