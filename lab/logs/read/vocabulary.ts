import { UsageError } from "../../model/errors.js";
import { quoted } from "../bad-line.js";
import type { LogOptions } from "../options.js";
import { isTaking, type LogStep, STEP } from "../steps.js";

const MAX_REMEMBERED_WORDS = 10_000;
const MAX_WORD_LENGTH = 200;

/** Field names and event words match whatever their letter case and the space around them. */
export const folded = (name: string): string => name.trim().toLowerCase();

const isVisibleAscii = (code: number): boolean => code > 32 && code < 127;

/** Nearly every value has no space around it, and looking is quicker than `trim`. */
export const trimmed = (value: string): string =>
  value !== "" && isVisibleAscii(value.charCodeAt(0)) && isVisibleAscii(value.charCodeAt(value.length - 1))
    ? value
    : value.trim();

/** Matched with the separators taken out, so that `lock.acquire_failed` is `lockacquirefailed`. */
const USUAL_WORDS: [RegExp, LogStep][] = [
  [/^(lock)?acquired(lock)?$/, STEP.acquired],
  [/^(lock)?acquire(lock)?$/, STEP.acquire],
  [/^(locked|(lock)?(granted|obtained|acquire(ok|success|succeeded)))$/, STEP.granted],
  [/^(lock|locking|trylock|(lock)?(acquiring(lock)?|acquire(attempt|start)))$/, STEP.asked],
  [/^(lock)?(acquire)?(fail|failed|failure|timeout|timedout|busy|denied|refused|rejected)$/, STEP.failed],
  [/^(lock)?(acquireerror|notacquired|failedtoacquire(lock)?)$/, STEP.failed],
  [/^(unlocked|(lock)?released(lock)?)$/, STEP.released],
  [/^(unlock|unlocking|(lock)?(release|releasing)(lock)?)$/, STEP.releasing],
];

function usualStepOf(word: string): LogStep | undefined {
  const bare = word.replace(/(?<=\w)[ _.:-](?=\w)/g, "");
  return USUAL_WORDS.find(([pattern]) => pattern.test(bare))?.[1];
}

/** The fields in which a row may say that its acquire did not succeed. */
export const OUTCOME_FIELDS = ["ok", "success", "acquired", "granted", "result", "outcome", "status", "error", "err"];
const NO = /^(false|no)$/i;
const FAILED = /fail|time.?out|timed.out|busy|denied|refused|reject|^error/i;
const NOT_YET = /^(start|attempt|wait(ing)?$|pending|retry)/i;

/** In a field such as `error`, it is `false` that says that all went well. */
export const isBadOutcome = (field: string, value: string): boolean =>
  (NO.test(value) && !field.startsWith("err")) || FAILED.test(value) || NOT_YET.test(value);

/** Whether it says only that the acquire was still going on. */
export const isOpenOutcome = (value: string): boolean => NOT_YET.test(value) && !FAILED.test(value);

/** Beside a word such as `acquired`, a `status` of `failed` may be that of an order or a job. */
export const deniesGrant = (word: string, outcome: string): boolean => NO.test(outcome) || !/ed$/i.test(word);

/** What a log's event words mean. Words that the user gives replace the usual ones on their side. */
export class Vocabulary {
  private readonly given = new Map<string, LogStep>();
  private readonly known = new Map<string, LogStep | null>();
  /** As they were written. Comparing is quicker than hashing. */
  private latestAcquire: string | undefined;
  private latestRelease: string | undefined;

  constructor(private readonly options: LogOptions) {
    for (const word of (options.released ?? []).map(folded))
      this.given.set(word, usualStepOf(word) === STEP.releasing ? STEP.releasing : STEP.released);
    for (const word of options.acquired ?? []) {
      if (!isTaking(this.given.get(folded(word)) ?? STEP.acquired))
        throw new UsageError(`${quoted(word)} cannot mean both acquired and released. Give each its own word.`);
      this.given.set(folded(word), STEP.acquired);
    }
  }

  stepOf(word: string): LogStep | undefined {
    if (word === this.latestAcquire) return STEP.acquired;
    if (word === this.latestRelease) return STEP.released;
    let step = this.known.get(word);
    if (step === undefined) {
      if (word.length > MAX_WORD_LENGTH) return this.given.get(folded(word));
      step = this.lookUp(folded(word)) ?? null;
      // A copy, since a piece of a block would keep all of that block in memory.
      if (this.known.size < MAX_REMEMBERED_WORDS) this.known.set(` ${word}`.slice(1), step);
    }
    if (step === STEP.acquired) this.latestAcquire = word;
    if (step === STEP.released) this.latestRelease = word;
    return step ?? undefined;
  }

  /** Whether a word that begins so takes the lock or frees it. Undefined if it may do either, or neither. */
  beginsTaking(start: string): boolean | undefined {
    const { acquired = ["acquired", "locked"], released = ["released", "unlocked"] } = this.options;
    const [takes, frees] = [acquired, released].map((words) =>
      words.some((word) => folded(word).startsWith(folded(start))),
    );
    return takes === frees ? undefined : takes;
  }

  private lookUp(word: string): LogStep | undefined {
    const step = usualStepOf(word);
    const isReplaced = step !== undefined && this.options[isTaking(step) ? "acquired" : "released"] !== undefined;
    return this.given.get(word) ?? (isReplaced ? undefined : step);
  }
}
