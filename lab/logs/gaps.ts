import type { Events } from "./events.js";

/** A line that could not be read, and may have been an acquire or a release. */
export interface Gap {
  path: string;
  line: number;
  /** How many rows had been read before it. */
  row: number;
  /** Whether it took the lock or freed it, if that much can be read. */
  isAcquire: boolean | undefined;
  /** Whether it may be what is left of more than one row. */
  isWide: boolean;
}

/** What a log's damaged lines may hide. */
export class Gaps {
  /** A file's cut first or last line hides something only beside certain holds. */
  readonly edges: { gap: Gap; isFirst: boolean; time: number }[] = [];
  readonly size: number;
  /** The first of the others, which may hide anything. */
  readonly inner: Gap | undefined;

  /** The events must still be in the order of reading. */
  constructor(
    private readonly all: readonly Gap[],
    private readonly events: Events,
  ) {
    const { files, size } = events;
    this.size = all.length;
    const spans = new Map(
      files.map(({ path, firstRow }, index) => [path, { firstRow, end: files[index + 1]?.firstRow ?? size }]),
    );
    for (const [index, gap] of all.entries()) {
      const span = spans.get(gap.path);
      const isFirst = gap.line === 1 && gap.row === span?.firstRow;
      const isLast = gap.row === span?.end && all[index + 1]?.path !== gap.path;
      if ((isFirst || isLast) && !gap.isWide)
        this.edges.push({ gap, isFirst, time: events.time(isFirst ? gap.row : gap.row - 1) });
      else this.inner ??= gap;
    }
  }

  /** Whether these two rows may be of two holds, with the release of one and the acquire of the other lost between. */
  mayPart(acquire: number, release: number): boolean {
    const { all, events } = this;
    if (all.length === 0 || events.trace(acquire) !== 0) return false;
    if (events.token(acquire) !== undefined && events.token(acquire) === events.token(release)) return false;
    const rows = [events.readAs(acquire), events.readAs(release)];
    const isInOneFile = events.fileOf(acquire) === events.fileOf(release);
    const from = isInOneFile ? this.countUpTo(Math.min(...rows)) : 0;
    const to = isInOneFile ? this.countUpTo(Math.max(...rows)) : all.length;
    return to - from > 1 || (to > from && all[from]?.isWide === true);
  }

  private countUpTo(row: number): number {
    let [low, high] = [0, this.all.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.all[middle]?.row ?? 0) <= row) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export const gapDoubt = ({ path, line }: Gap, why = ""): string =>
  `${path}:${line} is damaged, and may have been a lock event that shows an overlap${why}. Mend the line, or remove it to judge the rest.`;
