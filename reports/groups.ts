import type { FindingKind } from "../lab/model/finding.js";

/** What a reader counts as one bug or one limit. The first finding's story tells it. */
export type Group<Item> = [lead: Item, ...others: Item[]];

const PAIR = ["overlap", "lost-update"];

/** Whether these are an overlap and the update that it lost, in either order. */
export const arePair = (first: FindingKind, second: FindingKind): boolean =>
  first.cause === second.cause &&
  first.blame === second.blame &&
  first.check !== second.check &&
  [first, second].every(({ check }) => PAIR.includes(check));

const areOne = (first: FindingKind, second: FindingKind): boolean =>
  arePair(first, second) || (first.blame === "limit" && second.blame === "limit" && first.cause === second.cause);

type Grouped = FindingKind & { fails: boolean };

const rank = ({ fails, check }: Grouped): number => (fails ? 0 : 2) + (check === "lost-update" ? 1 : 0);

/** Bugs, then limits. An overlap and its lost update are one bug, and all that one cause breaks is one limit. */
export function groupedFindings<Item extends Grouped>(result: { findings: Item[]; log?: unknown }): Group<Item>[] {
  // A log's findings are separate events, however alike.
  if (result.log) return result.findings.map((finding) => [finding]);
  const groups: Group<Item>[] = [];
  for (const finding of result.findings) {
    const group = groups.find(([first]) => areOne(first, finding));
    if (group) group.push(finding);
    else groups.push([finding]);
  }
  for (const group of groups) group.sort((first, second) => rank(first) - rank(second));
  return [...groups.filter(isBug), ...groups.filter((group) => !isBug(group))];
}

export const isBug = ([{ blame }]: Group<FindingKind>): boolean => blame === "bug";

/** "overlap, pause (with lost-update)". */
export function kindWords([lead, ...others]: Group<FindingKind>): string {
  const paired = others.find((other) => arePair(lead, other));
  return `${lead.check}, ${lead.cause}${paired ? ` (with ${paired.check})` : ""}`;
}

/** The others that the lead's story does not tell. A pair among them is told once. */
export const besideLead = <Item extends FindingKind>([lead, ...others]: Group<Item>): Group<Item>[] =>
  others.flatMap((other, index): Group<Item>[] =>
    [lead, ...others.slice(0, index)].some((earlier) => arePair(earlier, other))
      ? []
      : [[other, ...others.filter((later) => arePair(other, later))]],
  );
