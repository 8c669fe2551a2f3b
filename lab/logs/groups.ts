import type { Result } from "../model/report.js";
import { count, listed } from "../model/words.js";
import { CAUSES, type LogCause, type Violation } from "./violation.js";

const KEYS_TOLD_OF_A_CAUSE = 3;
const UNTOLD_KEYS_NAMED = 10;

type Told = Result["findings"][number];

/** Gathers violations by key and cause. A group is told by its worst case, and only the largest groups are told. */
export class Groups {
  readonly totals = { overlap: 0, "token-order": 0 };
  private readonly ofKey = new Map<LogCause, { worst: Violation; occurrences: number }>();
  private readonly told = new Map<LogCause, { key: string; finding: Told; occurrences: number }[]>();
  /** On how many keys each cause was found, and the first few of them. */
  private readonly found = new Map<LogCause, { keys: number; names: string[] }>();

  add(violation: Violation): void {
    this.totals[CAUSES[violation.cause].check]++;
    const group = this.ofKey.get(violation.cause);
    const isWorst = !group || (violation.skew ?? 0) > (group.worst.skew ?? 0);
    const worst = isWorst ? { ...violation, others: [...violation.others] } : group.worst;
    this.ofKey.set(violation.cause, { worst, occurrences: (group?.occurrences ?? 0) + 1 });
  }

  endKey(nameOfKey: () => string, explain: (violation: Violation) => Told): void {
    if (this.ofKey.size === 0) return;
    const key = nameOfKey();
    for (const [cause, { worst, occurrences }] of this.ofKey) {
      const found = this.found.get(cause) ?? { keys: 0, names: [] };
      if (found.keys++ < KEYS_TOLD_OF_A_CAUSE + UNTOLD_KEYS_NAMED) found.names.push(key);
      this.found.set(cause, found);
      const rivals = this.told.get(cause) ?? [];
      if (occurrences <= (rivals[KEYS_TOLD_OF_A_CAUSE - 1]?.occurrences ?? 0)) continue;
      const ranked = [...rivals, { key, finding: explain(worst), occurrences }];
      this.told.set(cause, ranked.sort((a, b) => b.occurrences - a.occurrences).slice(0, KEYS_TOLD_OF_A_CAUSE));
    }
    this.ofKey.clear();
  }

  findings(): Told[] {
    return (Object.keys(CAUSES) as LogCause[])
      .flatMap((cause) => this.told.get(cause) ?? [])
      .map(({ finding, occurrences }) => ({ ...finding, occurrences }));
  }

  /** A sentence for each cause that has more keys than findings. */
  untold(): string[] {
    return [...this.found].flatMap(([cause, { keys, names }]) => {
      const told = (this.told.get(cause) ?? []).map(({ key }) => key);
      if (keys === told.length) return [];
      const named = names.filter((name) => !told.includes(name)).slice(0, UNTOLD_KEYS_NAMED);
      const unnamed = keys - told.length - named.length;
      const rest = listed([...named, ...(unnamed > 0 ? [count(unnamed, "more key")] : [])]);
      return [
        `${cause} was found on ${count(keys, "key")}. The ${told.length} with the most are shown, and not ${rest}.`,
      ];
    });
  }
}
