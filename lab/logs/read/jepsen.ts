import { shortened } from "../../model/words.js";
import { badLine, quoted } from "../bad-line.js";
import { type LogField, NS_PER_MS } from "../options.js";
import { isTaking } from "../steps.js";
import { forEachEdnMap } from "./edn.js";
import { FieldPicker } from "./fields.js";
import { spelt } from "./nested.js";
import type { ParsedLog, RowValues } from "./parsed-log.js";
import type { Text } from "./text.js";

const JEPSEN_NAMES: Partial<Record<LogField, string>> = { client: "process", event: "f" };
const TYPES = ["invoke", "ok", "fail", "info"];

/** One process's dealings with one key. */
interface Holder {
  depth: number;
  /** Whether its pending release ends a hold. */
  isLeaving: boolean;
}

/**
 * A process is surely inside from its acquire's `:ok` until it invokes a release, however that release ends.
 * An acquire that ends in `:info` may never have happened, so it is no hold.
 */
export async function readJepsen(text: Text, log: ParsedLog): Promise<void> {
  const { options, remarks } = log;
  const picker = new FieldPicker((field) => options[`${field}Field`] ?? JEPSEN_NAMES[field] ?? field);
  const holders = new Map<string, Holder>();
  const lastEntrants = new Map<RowValues["key"], RowValues["client"]>();
  let firstTime: number | undefined;
  let time = -1;
  let isTimed = true;

  function remarkOnFailedRelease({ client, key }: RowValues, error: unknown, place: string): void {
    const why = error === undefined ? "" : `: ${shortened([error].flat().map(spelt).join(", "), 100)}`;
    const next = lastEntrants.get(key);
    if (next !== client && (options.permits ?? 1) === 1)
      remarks.add(
        "lost",
        () =>
          `The lease of ${client} was lost before it released: ${next} got the lock, and then the release failed (${place})${why}.`,
      );
    else
      remarks.add(
        "failed-release",
        () => `The release of ${client} failed (${place}), so its lease may have been lost${why}.`,
      );
  }

  await forEachEdnMap(text, (operation, line) => {
    const { type, value, error } = operation;
    const place = `${text.path}:${line}`;
    const row = { ...picker.pick(operation), failure: "" };
    if (row.client === "nemesis") return;
    if (!TYPES.includes(spelt(type)))
      throw badLine(text.path, line, `${quoted(spelt(type))} is no :type. Give :invoke, :ok, :fail or :info.`);
    if (typeof row.client === "number") row.client = `process ${row.client}`;
    // Jepsen's tests of independent keys wrap each value as [key value].
    if (row.key === "" && Array.isArray(value) && value.length === 2) row.key = spelt(value[0]);
    // The order of the history is what counts: an operation's :time is taken before it is recorded.
    isTimed &&= Number.isFinite(Number(row.time)) && row.time !== "";
    firstTime ??= Number(row.time);
    time = isTimed ? Math.max(time + 1, Math.round(Number(row.time) - firstTime)) : time + NS_PER_MS;
    // Beyond this, adding 1 ns no longer keeps two operations apart, and ties would hide overlaps.
    if (!Number.isSafeInteger(time))
      throw badLine(text.path, line, "its :time is over 104 days after the first. Give each :time in ns.");
    row.time = time;

    const name = `${row.client}\n${row.key}`;
    const holder = holders.get(name) ?? { depth: 0, isLeaving: false };
    holders.set(name, holder);
    const step = log.vocabulary.stepOf(String(row.event));
    const isAcquire = step === undefined ? undefined : isTaking(step);
    if (isAcquire === undefined) log.add(row, line);
    else if (type === "info")
      remarks.add("unknown", () => `The ${row.event} of ${row.client} (${place}) may or may not have happened.`);
    else if (isAcquire) {
      if (type !== "ok") return;
      holder.depth++;
      lastEntrants.set(row.key, row.client);
      log.add(row, line);
    } else if (type === "invoke") {
      holder.isLeaving = holder.depth > 0;
      if (!holder.isLeaving) return;
      holder.depth--;
      log.add(row, line);
    } else if (type === "fail") {
      if (holder.isLeaving) remarkOnFailedRelease(row, error, place);
    } else if (!holder.isLeaving) {
      if (holder.depth > 0) throw badLine(text.path, line, "this release was never invoked. Give the whole history.");
      remarks.add(
        "unacquired",
        () => `${row.client} released (${place}) with no acquire that is known to have succeeded.`,
      );
    }
    if (isAcquire === false && type !== "invoke") holder.isLeaving = false;
  });
  if (!isTimed) log.notes.add("Operations with no :time are set 1 ms apart, so durations mean nothing.");
}
