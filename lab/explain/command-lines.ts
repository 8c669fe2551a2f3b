import type { CommandEvent } from "../model/history.js";
import type { CodeEvent } from "../model/source.js";
import type { Hold } from "../trial/claims.js";
import { isOn, isRefusal, isSameStep, setsLease } from "../trial/commands.js";
import { lossOf } from "../trial/grants.js";
import { groupsOf, intersects, type Span } from "../trial/spans.js";
import type { Trial } from "../trial/trial.js";
import { momentOf, type StoryMoment } from "./explanation.js";
import { commandWords, deedWords, exchangeWords, serversIn } from "./fault-words.js";
import { resendWords } from "./resends.js";
import { checksOnLock, codeEventsOf, isOpenAt, ranTwice, requestOf } from "./suspects.js";

const isLong = (ms: number, { ttlMs }: Trial): boolean => ms > ttlMs / 20;

/** One line for each command, and one for all that differ from it only in their server or their time. */
function linesFor(commands: readonly CommandEvent[], lead: string, trial: Trial): StoryMoment[] {
  const { nodes } = trial.lock;
  const siteOf = (command: CommandEvent): number | undefined => requestOf(command, trial)?.site;
  return groupsOf(commands, (command) => `${command.client} ${siteOf(command)} ${exchangeWords(command)}`).map(
    (alike) => {
      const [command] = alike;
      const servers = groupsOf(alike, ({ node }) => node);
      const times = Math.max(...servers.map(({ length }) => length));
      const where = nodes > 1 ? `, on ${serversIn(servers.map(([{ node }]) => node).sort(), nodes)}` : "";
      const text = `${lead ? lead + exchangeWords(command) : deedWords(command)}${where}${times > 1 ? `, ${times} times from here on` : ""}`;
      return momentOf(command, text);
    },
  );
}

/** For a holder whose lease ran out: its last renewal, and what it sent on its lock after that. */
function renewalLines(
  hold: Hold,
  time: number,
  isTold: (command: CommandEvent) => boolean,
  trial: Trial,
): StoryMoment[] {
  const loss = lossOf(hold.grant, trial, Math.min(time, hold.end));
  if (!trial.lock.renews || loss?.by !== "expiry") return [];
  const sent = checksOnLock(hold, time, trial).filter((command) => !isTold(command) && !isRefusal(command));
  const renewal = sent.findLast((command) => setsLease(command, [loss.mark], 1));
  const later = sent.filter((command) => command.time > (renewal?.time ?? 0) + trial.history.roundTripMs);
  return [...linesFor(renewal ? [renewal] : [], "last renews its lease with ", trial), ...linesFor(later, "", trial)];
}

/** The look at a key on which a write to it rested, as with GET and then DEL. */
function readBefore(write: CommandEvent | undefined, trial: Trial): CommandEvent | undefined {
  if (!write || write.changes.length === 0) return undefined;
  const callOf = (command: CommandEvent): number | undefined => requestOf(command, trial)?.call;
  const [first] = trial.callsOf(write.client, { start: write.time, end: write.time });
  const own = trial
    .commandsOf(write.client, { start: first?.began.time ?? write.time, end: write.time })
    .filter((command) => command.node === write.node && callOf(command) === callOf(write));
  const read = own[own.indexOf(write) - 1];
  const isRead = read?.changes.length === 0 && !isSameStep(read, write) && !/^\(error\)|^QUEUED/.test(read.reply);
  return isRead &&
    isOn(
      read,
      write.changes.map(({ key }) => key),
    )
    ? read
    : undefined;
}

/** What it asked its client for and was still waiting on, or what a fault kept from ever running. */
function requestLines(client: string, { start, end }: Span, told: readonly StoryMoment[], trial: Trial): StoryMoment[] {
  const ran = new Set(trial.commandsOf(client, { start, end: Infinity }).map((command) => requestOf(command, trial)));
  const isHit = ({ time, until = time }: CodeEvent): boolean =>
    until > time && trial.faultsTouching(client).some((span) => intersects(span, { start: time, end: until }));
  const fateOf = (event: CodeEvent): string | undefined => {
    if (!isOpenAt(event, end)) return !ran.has(event) && isHit(event) ? "which never runs" : undefined;
    const isAlive = trial.callsOf(client, { start: end, end }).length > 0;
    return isAlive && isLong(end - event.time, trial) ? "and gets no answer" : undefined;
  };
  const lines = codeEventsOf(client, "request", trial).flatMap((event): StoryMoment[] => {
    const isNew =
      event.time >= start && event.time <= end && !told.some(({ command }) => requestOf(command, trial) === event);
    // A transaction is told by the commands in it.
    const fate = isNew && !/^(multi|exec)$/i.test(event.args?.[0] ?? "") && fateOf(event);
    return fate
      ? [{ time: event.time, client, text: `sends ${commandWords({ args: event.args ?? [] })}, ${fate}`, event }]
      : [];
  });
  return groupsOf(lines, ({ text, event }) => `${event?.site} ${text}`).map(([first]) => first);
}

/** When each command of these lines was sent, if that was long before it ran. */
function heldUpLines(lines: readonly StoryMoment[], trial: Trial): StoryMoment[] {
  const held = lines.flatMap(({ command }): StoryMoment[] => {
    const event = requestOf(command, trial);
    const first = event && trial.commands.find(({ request }) => request === command?.request);
    if (!event || !command || first !== command || !isLong(command.time - event.time, trial)) return [];
    return [
      {
        time: event.time,
        client: command.client,
        text: `sends ${commandWords(command)}, which runs only later`,
        event,
      },
    ];
  });
  return groupsOf(held, ({ time, client, text }) => `${Math.round(time)} ${client} ${text}`).map(([first]) => first);
}

/** What else of these clients' commands matters to a story that has the lines `told`. With `all`, each one does. */
export function commandLines(
  told: readonly StoryMoment[],
  { clients, holds, during, all }: { clients: string[]; holds: readonly Hold[]; during: Span; all: boolean },
  trial: Trial,
): StoryMoment[] {
  const lines: StoryMoment[] = [];
  const isTold = (command: CommandEvent): boolean => [...told, ...lines].some((line) => line.command === command);
  const commands = clients.flatMap((client) => trial.commandsOf(client, during));
  for (const [first, ...again] of ranTwice(commands)) {
    if (first && !isTold(first)) lines.push(...linesFor([first], "", trial));
    for (const command of again) lines.push(momentOf(command, resendWords(command)));
  }
  if (!all) for (const hold of holds) lines.push(...renewalLines(hold, during.end, isTold, trial));
  lines.push(
    ...linesFor(
      commands.filter((command) => (all || isRefusal(command)) && !isTold(command)),
      "",
      trial,
    ),
  );
  lines.push(
    ...linesFor(
      [...new Set(told.flatMap((line) => readBefore(line.command, trial) ?? []))].filter((read) => !isTold(read)),
      "",
      trial,
    ),
  );
  const withCommands = [...told, ...lines];
  return [
    ...heldUpLines(withCommands, trial),
    ...clients.flatMap((client) => requestLines(client, during, withCommands, trial)),
    ...lines,
  ];
}
