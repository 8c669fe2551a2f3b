import { clientOf, killsClient } from "../../../lab/model/faults.js";
import { majorityOf } from "../../../lab/model/lock.js";
import { isAliveAt } from "../../../lab/model/marks.js";
import { listed } from "../../../lab/model/words.js";
import type { Hold } from "../../../lab/trial/claims.js";
import { nodesOf } from "../../../lab/trial/grants.js";
import type { Span } from "../../../lab/trial/spans.js";
import { leftAt, type Recording } from "./recording.js";

export type ClientView = ReturnType<typeof clientsAt>[number];

export const covers = ({ start, end }: Span, time: number): boolean => start <= time && time < end;

const isInside = (hold: Hold, time: number): boolean => covers({ start: hold.start, end: leftAt(hold) }, time);

/** The servers on which a client's mark stands in a lock's key. */
function serversFor(client: string, { trial, holds }: Recording, time: number): number {
  const keys = new Set([...trial.calls, ...holds.flatMap(({ grant }) => grant.marks)].map(({ key }) => key));
  const standing = trial.marks.filter(
    (mark) => mark.writer === client && keys.has(mark.key) && (mark.writes[0] ?? 0) <= time && isAliveAt(mark, time),
  );
  return nodesOf(standing).length;
}

function stateOf(name: string, { trial, holds }: Recording, time: number) {
  const isKilled = trial.faults.some(
    ({ fault, start }) => killsClient(fault) && clientOf(fault) === name && start <= time,
  );
  if (isKilled || trial.crashes.some((crash) => crash.client === name && crash.time <= time)) return "dead";
  if (trial.pausesOf(name).some((pause) => covers(pause, time))) return "paused";
  if (holds.some((hold) => hold.client === name && isInside(hold, time))) return "inside";
  const call = trial.calls.find(
    ({ client, began, end }) => client === name && covers({ start: began.time, end }, time),
  );
  if (!call) return "idle";
  return holds.some((hold) => hold.call === call && hold.end <= time) ? "releasing" : "asking";
}

/** The plan's clients, and the lab's fresh ones from when they are sent in. */
export function clientsAt(recording: Recording, time: number) {
  const { trial, holds, run, commands } = recording;
  const { nodes } = trial.lock;
  const called = trial.calls.filter(({ began }) => began.time <= time).map(({ client }) => client);
  const names = [...new Set([...run.plan.clients.map(({ name }) => name), ...called])];
  const servers = new Map(names.map((name) => [name, serversFor(name, recording, time)]));
  const owners = names.filter((name) => (servers.get(name) ?? 0) >= majorityOf(nodes));
  const inside = holds.filter((hold) => isInside(hold, time));
  return names.map((name) => {
    const state = stateOf(name, recording, time);
    const hold = state === "dead" ? undefined : inside.find(({ client }) => client === name);
    const { token } = hold?.enter ?? {};
    const read = hold?.read?.accepted && hold.read.time <= time ? hold.read.value : undefined;
    const carries = [token !== undefined && `token ${token}`, read !== undefined && `read ${read}`].filter(
      (words) => words !== false,
    );
    // It is still inside its work while it is paused there.
    const known = { name, state, carries, isWorking: hold !== undefined };
    if (commands.length === 0) {
      const others = inside.map(({ client }) => client).filter((client) => client !== name);
      const truth = others.length > 0 ? `${listed(others)} inside${hold ? " too" : ""}` : "Nobody else inside";
      return {
        ...known,
        truth,
        believes: hold ? "I am alone" : "I am outside",
        isMistaken: !!hold && others.length > 0,
      };
    }
    const isWarned = hold?.looks.some((look) => !look.good && look.time <= time);
    const belief = isWarned ? "I have lost it" : hold ? "I hold the lock" : "I do not hold it";
    const share = nodes > 1 && (hold || servers.get(name)) ? ` (${name}: ${servers.get(name)} of ${nodes})` : "";
    return {
      ...known,
      believes: state === "dead" ? "Nothing" : belief,
      truth: `${listed(owners) || "Nobody"} ${owners.length > 1 ? "hold" : "holds"} it${share}`,
      /** It counts on a lock that the servers do not give it. */
      isMistaken: !!hold && !isWarned && !owners.includes(name),
    };
  });
}
