import type { Detection } from "../checks/detection.js";
import { cureFor, cureForSlots } from "../explain/cures.js";
import { storyOf } from "../explain/story.js";
import type { Suspect } from "../explain/suspects.js";
import { type Finding, type FindingKind, kindKey } from "../model/finding.js";
import type { History } from "../model/history.js";
import { holdsOf } from "../trial/claims.js";
import { type Guarantees, Trial } from "../trial/trial.js";
import { workloadOf } from "../workload/workloads.js";
import { doubtAbout, unlessBlamed, whyBroken, whyStalled } from "./doubts.js";

export interface Judgement {
  trial: Trial;
  /** The first of each kind, in order of time. None if the history has a problem: it cannot be trusted. */
  kinds: FindingKind[];
  /** The same, put into words. */
  findings(): Finding[];
  /** Why the machine's stalls leave the trial unsettled, so that it should be run again. */
  unsettled(): string | undefined;
  /** Why finding nothing more proves nothing. */
  doubt(): string | undefined;
}

const isBug = ({ blame }: FindingKind): boolean => blame === "bug";

/** What would be a bug, but for a stall that was large enough to have caused it. */
function whyBlameIsOpen({ history, lock, stalls }: Trial, kinds: readonly FindingKind[]): string | undefined {
  if (stalls.length === 0) return undefined;
  const blamed = kinds.filter(isBug).map(({ check }) => check);
  const unstalled = judge({ ...history, events: history.events.filter(({ type }) => type !== "stall") }, lock);
  const open = unstalled.kinds.find((kind) => isBug(kind) && !blamed.includes(kind.check));
  return (
    open &&
    `The machine stalled, so the lab cannot tell whether the lock is to blame for a finding of ${open.check} (${open.cause}).`
  );
}

function pointerTo(suspect: Suspect | undefined, { trace }: History): Pick<Finding, "source" | "code"> {
  const site = trace?.sites[suspect?.event.site ?? -1];
  if (!suspect || !site) return {};
  const { source: _, focus, ...frame } = site;
  return { source: focus, code: { role: suspect.role, ...frame } };
}

/** A pure function of a history and of what the lock declares. */
export function judge(history: History, lock: Guarantees): Judgement {
  const trial = new Trial(history, lock);
  const holds = history.problem ? [] : holdsOf(trial);
  const firsts = new Map<string, Detection>();
  const all = history.problem ? [] : workloadOf(history.plan).checks.flatMap((check) => check(trial, holds));
  for (const detection of all.sort((first, second) => first.time - second.time)) {
    if (!firsts.has(kindKey(detection))) firsts.set(kindKey(detection), detection);
  }
  const detections = [...firsts.values()];
  const kinds = detections.map(({ check, blame, cause }) => ({ check, blame, cause }));
  const unsettled = (): string | undefined => whyStalled(trial) ?? whyBlameIsOpen(trial, kinds);
  return {
    trial,
    kinds,
    unsettled,
    doubt: () => doubtAbout(trial) ?? unsettled() ?? unlessBlamed(whyBroken(trial), kinds),
    findings: () =>
      detections.map((detection) => {
        const { check, blame, cause, time } = detection;
        const explanation = detection.explain();
        const { summary, promise, damage } = explanation;
        const story = storyOf(detection, explanation, trial, holds);
        return {
          check,
          blame,
          cause,
          summary,
          promise,
          fix:
            (blame === "bug" ? cureForSlots(trial, time) : undefined) ?? explanation.fix ?? cureFor(detection, trial),
          time,
          story,
          ...pointerTo(explanation.suspect, history),
          ...(damage && { damage }),
        };
      }),
  };
}
