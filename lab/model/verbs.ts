import type { FaultKind, Nodes } from "./fault-kinds.js";
import type { FaultOf } from "./faults.js";
import type { CheckName, Outcome } from "./finding.js";
import type { ClientPlan, Task } from "./plan.js";
import type { CommandTrigger, FaultTrigger, Step, StepTrigger, TimeTrigger } from "./trigger.js";

type Rest<Trigger, Given extends keyof Trigger> = Partial<Omit<Trigger, Given>>;

/** At a time, counted from when the clients have connected. */
export const at = (atMs: number): TimeTrigger => ({ on: "time", atMs });

/** When a client has taken a step of a call. The client waits there until the fault is in place. */
export const after = (client: string, step: Step, rest?: Rest<StepTrigger, "on" | "client" | "step">): StepTrigger => ({
  on: "step",
  client,
  step,
  ...rest,
});

type CommandRest = Rest<CommandTrigger, "on" | "client" | "moment">;
const onCommand =
  (moment: CommandTrigger["moment"]) =>
  (client: string, rest?: CommandRest): CommandTrigger => ({
    on: "command",
    client,
    since: "call",
    nth: 1,
    moment,
    ...rest,
  });

/** When a command has reached its server and not yet run: by default the first of the client's first call. */
export const beforeCommand = onCommand("before");
/** When a command has run and its reply has not yet left. */
export const afterCommand = onCommand("after");

/** When the first fault of a kind has taken effect. */
export const afterFault = (kind: FaultKind, rest?: Rest<FaultTrigger, "on" | "kind">): FaultTrigger => ({
  on: "fault",
  kind,
  ...rest,
});

/** The first of the servers that granted a client's lock, or the first few. */
export const grantedTo = (client: string, count = 1): Nodes => ({ grantedTo: client, count });

/** A client with one task. */
export const client = (name: string, { late, ...task }: Task & Pick<ClientPlan, "late">): ClientPlan => ({
  name,
  ...(late && { late }),
  tasks: [task],
});

const verb =
  <Kind extends FaultKind>(kind: Kind) =>
  (fields: Omit<FaultOf<Kind>, "kind">): FaultOf<Kind> =>
    ({ kind, ...fields }) as FaultOf<Kind>;

export const pause = verb("pause");
export const kill = verb("kill");
export const clientVanish = verb("client-vanish");
export const delay = verb("delay");
export const partition = verb("partition");
export const reset = verb("reset");
export const errorReply = verb("error-reply");
export const scriptFlush = verb("script-flush");
export const serverStall = verb("server-stall");
export const serverDown = verb("server-down");
export const serverError = verb("server-error");
export const workThrows = verb("work-throws");
export const cancel = verb("cancel");
export const replicationLag = verb("replication-lag");
export const serverClockJump = verb("server-clock-jump");
export const clientClockJump = verb("client-clock-jump");
export const failover = verb("failover");
export const restartEmpty = verb("restart-empty");
export const eviction = verb("eviction");
export const forceUnlock = verb("force-unlock");
export const lateWrite = verb("late-write");
export const hungHolder = verb("hung-holder");
export const sessionLoss = verb("session-loss");
export const leaderLoss = verb("leader-loss");
export const memberPartition = verb("member-partition");

/** Expected outcomes. Spread them to mix: `{ ...bug("foreign-release"), ...limit("overlap") }`. */
export const held: Outcome = {};
export const bug = (...checks: CheckName[]): Outcome => Object.fromEntries(checks.map((check) => [check, "bug"]));
export const limit = (...checks: CheckName[]): Outcome => Object.fromEntries(checks.map((check) => [check, "limit"]));
