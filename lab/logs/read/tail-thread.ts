import { parentPort, workerData } from "node:worker_threads";
import { UsageError } from "../../model/errors.js";
import { Cut } from "./cut.js";
import { Intake } from "./intake.js";
import { READERS } from "./readers.js";
import { openText } from "./text.js";
import type { Tail, TailOrder } from "./two-threads.js";

async function readTail({ path, format, blocksBefore, options }: TailOrder): Promise<Tail | undefined> {
  // From a given byte, as two openings of /dev/stdin may share one position.
  const [text, read] = await Promise.all([openText(path, 0), READERS[format]()]);
  try {
    const cut = new Cut(text, format, blocksBefore);
    for await (const _ of cut.before()) if (cut.isGivenUp) return undefined;
    const intake = new Intake(options);
    await intake.take(path, () => read(cut.after(), intake));
    return { head: text.head, linesBefore: cut.lines, part: intake.asPart() };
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
