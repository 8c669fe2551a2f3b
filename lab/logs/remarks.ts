import { sum } from "../model/numbers.js";

const TOLD_OF_A_KIND = 3;

/** Each kind of remark, as its untold rest is named. */
const KINDS = {
  damaged: "lines that are cut or damaged",
  parted: "holds that damaged lines may part",
  lost: "leases that were lost before their release",
  "failed-release": "releases that failed",
  unknown: "operations whose outcome is unknown",
  unreleased: "holds with no release",
  unacquired: "releases with no acquire",
  overdue: "holds that outlasted the TTL",
  duplicate: "duplicate rows",
  "within-skew": "overlaps inside the skew",
  skipped: "rows that were skipped as no lock event",
  text: "lines of plain text",
  attempt: "attempts",
  echo: "second lines of a release",
  "cut-gzip": "gzip files that are cut short",
  "lookalike-key": "keys that look like another",
  "odd-token": "tokens that are not whole numbers",
};
type Kind = keyof typeof KINDS;

const SKIPPED: Kind[] = ["damaged", "skipped", "text", "attempt", "echo"];

export type RemarksPart = Map<Kind, { total: number; told: string[] }>;

/** What is odd in a log without being a finding. All are counted, and the first few of each kind are told. */
export class Remarks {
  readonly kinds: RemarksPart = new Map();

  add(kind: Kind, words: () => string): void {
    const entry = this.kinds.get(kind) ?? { total: 0, told: [] };
    if (entry.total++ === 0) this.kinds.set(kind, entry);
    if (entry.told.length < TOLD_OF_A_KIND) entry.told.push(words());
  }

  append(later: RemarksPart): void {
    for (const [kind, more] of later) {
      const { total = 0, told = [] } = this.kinds.get(kind) ?? {};
      this.kinds.set(kind, { total: total + more.total, told: [...told, ...more.told].slice(0, TOLD_OF_A_KIND) });
    }
  }

  /** How many lines and rows were left out. */
  get skipped(): number {
    return sum(SKIPPED.map((kind) => this.kinds.get(kind)?.total ?? 0));
  }

  sentences(): string[] {
    return (Object.keys(KINDS) as Kind[]).flatMap((kind) => {
      const { total = 0, told = [] } = this.kinds.get(kind) ?? {};
      return total > told.length
        ? [...told, `In all there are ${total.toLocaleString("en-US")} ${KINDS[kind]}.`]
        : told;
    });
  }
}
