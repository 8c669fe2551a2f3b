import type { KeyState } from "../model/keys.js";
import type { Part } from "../model/learned.js";
import type { Mark } from "../model/marks.js";
import { bestMatch, hasId, type Pattern } from "../model/patterns.js";
import type { Trial } from "../trial/trial.js";
import { filterAsync } from "./experiment.js";
import type { HolderWrites } from "./holder-writes.js";
import { patternsOf, unmatched, without } from "./names.js";

/** The fields that others wrote over while their holder kept the rival out. Like a count of holders, they are nobody's. */
export function sharedFields({ marks }: Trial, isOf: (key: string) => boolean): string[] {
  const isOverwritten = ({ writer, end, tampering }: Mark): boolean =>
    tampering.length > 0 || (end?.by === "command" && end.replaced && end.command.client !== writer);
  return marks.filter((mark) => isOf(mark.key) && isOverwritten(mark)).map(({ field }) => field);
}

/** A key that keeps others out, with the fields that make it one holder's. Nothing if there are none. */
export async function withFields(
  key: Pattern,
  permits: number,
  holders: HolderWrites[],
  states: KeyState[],
  shared: string[],
  opensWithout: ((field: Pattern, others: Pattern[]) => Promise<boolean>) | undefined,
): Promise<Part[]> {
  if (states.every(({ type }) => type === "string")) return shared.length > 0 ? [] : [{ key }];
  const samples = holders.map(({ own, there }) => ({
    own: own.map(({ field }) => field),
    there: there.flatMap(({ items }) => items.map(([name]) => name)),
  }));
  const held = patternsOf(samples.filter(({ own }) => own.length > 0));
  const names = states.flatMap(({ items }) => items.map(([name]) => name));
  const all = [...held, ...unmatched(names, held)];
  const needed =
    opensWithout && all.length > 1
      ? await filterAsync(held, (field) => opensWithout(field, without(all, [field])))
      : [];
  const patternOf = (name: string): Pattern | undefined => all[bestMatch(name, all)?.index ?? -1];
  const isShared = (field: Pattern): boolean => shared.some((name) => patternOf(name) === field);
  // What is written in one step with an owner, such as its deadline, is part of the same record.
  const own = holders.flatMap((holder) =>
    holder.own.map(({ field, time }) => ({ field: patternOf(field), time, holder })),
  );
  const grants = own.filter(({ field }) => field && needed.includes(field));
  const isGranted = (field: Pattern): boolean =>
    own.some(
      (one) => one.field === field && grants.some(({ time, holder }) => time === one.time && holder === one.holder),
    );
  const owned = held.filter((field) => (needed.length === 0 || isGranted(field)) && !isShared(field));
  if (needed.length > 0 && needed.every(isShared)) return [];
  // Beside a field for each holder, one with a fixed name says nothing of who holds the lock.
  const hasOwnField = (holder: HolderWrites): boolean =>
    own.some((one) => one.holder === holder && one.field && hasId(one.field) && owned.includes(one.field));
  const granted = holders.every(hasOwnField)
    ? owned.filter(hasId)
    : owned.filter((field) => permits > 1 || !hasId(field));
  // A release may leave all that in place, and set a field that no holder has.
  const isRecord = granted.length > 0 && !granted.some(hasId);
  const atRelease = holders.flatMap(({ released }) => released.map(({ field }) => patternOf(field) ?? [field]));
  const marksRelease = isRecord && !atRelease.some((field) => granted.includes(field));
  const fields = marksRelease ? [...granted, ...new Set(atRelease.filter((field) => !held.includes(field)))] : granted;
  const otherFields = without(all, fields).filter(
    (field) => !(needed.includes(field) && bestMatch(field.join(""), fields)),
  );
  return fields.length > 0 ? [{ key, fields, otherFields }] : [];
}
