import { parentPort, workerData } from "node:worker_threads";
import { UsageError } from "../../model/errors.js";
import { Cut } from "./cut.js";
import { ParsedLog } from "./parsed-log.js";
import { READERS } from "./readers.js";
import { openText } from "./text.js";
import type { Tail, TailOrder } from "./two-threads.js";

async function readTail({ path, format, blocksBefore, options }: TailOrder): Promise<Tail | undefined> {
  // From a given byte, as two openings of /dev/stdin may share one position.
  const [text, read] = await Promise.all([openText(path, 0), READERS[format]()]);
  try {
    const cut = new Cut(text, format, blocksBefore);
    for await (const _ of cut.before()) if (cut.isGivenUp) return undefined;
    const log = new ParsedLog(options);
    await log.addFile(path, () => read(cut.after(), log));
    return { head: text.head, linesBefore: cut.lines, part: log.asPart() };
  } finally {
    text.close();
  }
}

const tail = await readTail(workerData).catch((error) => {
  // What is wrong may depend on the rows above, so the main thread finds it again.
  if (!(error instanceof UsageError)) throw error;
});
const columns = Object.values(tail?.part.events.columns ?? {});
parentPort?.postMessage(
  tail,
  columns.map(({ buffer }) => buffer),
);
