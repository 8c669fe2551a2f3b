import type { Condition, Lesson, LessonRun } from "../protocol.js";
import { HELD, OVERLAP_ONLY, OVERSOLD } from "./claims.js";

const SCENARIOS = ["slow-work", "gc-pause", "quorum-failover", "quorum-clock-jump"] as const;
type Claims = [slowWork: Condition, pause: Condition, failover: Condition, clockJump: Condition];

const row = (lock: string, claims: Claims, guard?: "version"): LessonRun[] =>
  SCENARIOS.map((scenario, index) => ({
    id: [lock, guard, scenario].filter(Boolean).join("-"),
    label: guard ? `${lock} + ${guard} check` : lock,
    request: { lock, scenario, guard },
    claim: claims[index] ?? {},
  }));

export const choosing: Lesson = {
  id: "choosing",
  title: "Choosing a lock",
  setting: `Your shop is going live, and overselling is not an option. One colleague wants Redlock's five servers.

Another wants the plain lock on one Redis, and a stock that checks its version on every write. You put that cheap design
through a failover.`,
  runs: [
    ...row("set-nx-lua", [OVERSOLD, OVERSOLD, OVERSOLD, OVERSOLD]),
    ...row("watchdog", [HELD, OVERSOLD, OVERLAP_ONLY, OVERLAP_ONLY]),
    ...row("redlock", [OVERSOLD, OVERSOLD, OVERSOLD, OVERSOLD]),
    ...row("fenced", [OVERLAP_ONLY, OVERLAP_ONLY, OVERSOLD, OVERLAP_ONLY]),
    ...row("set-nx-lua", [OVERLAP_ONLY, OVERLAP_ONLY, OVERLAP_ONLY, OVERLAP_ONLY], "version"),
  ],
  compares: true,
  predict: {
    question: "How does the cheap design fare?",
    run: "set-nx-lua-version-quorum-failover",
    choices: [
      { text: "The lock holds", when: HELD },
      { text: "The lock fails, and the stock stays right", when: OVERLAP_ONLY },
      { text: "The lock fails, and the stock is oversold", when: OVERSOLD },
    ],
  },
  explanation: `Each cell of the table is a run that you can open. Every row has an overlap somewhere: no lease keeps a second
client out for certain. Redlock outvotes one lost server or one wrong clock only while it has votes to spare, and here it
has three of five.

Only one row never loses a sale, and its lock is the plainest. The difference is in the stock. So do not ask which lock is
safest. Ask what happens when two get in.`,
  fix: {
    text: `*If you only waste some work*, such as a report built twice, the lock is for efficiency. Take one Redis, \`SET NX PX\`
and the Lua release, with a watchdog if the work is long.

*If you lose money or data*, you need correctness, and the resource must enforce it: a transaction, a version check or a
fencing token. Keep the lock to make conflicts rare. etcd and ZooKeeper give a token, and Consul a sequencer that the
resource can check. A PostgreSQL advisory lock gives neither. It can outlive a dead host by hours, and one that is held by a
session fails behind PgBouncer's transaction pooling.

*If the resource can check nothing*, make the action safe to repeat. Then point \`locklab test\` at the lock that you ship.`,
    run: "set-nx-lua-version-gc-pause",
  },
};
