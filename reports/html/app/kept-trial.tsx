import { useContext } from "preact/hooks";
import type { SavedResult } from "../../../lab/model/report.js";
import { slug } from "../../text.js";
import { whereWords } from "../../words.js";
import { Commands } from "./commands.js";
import { Disclosure } from "./disclosure.js";
import { Timelines } from "./finding.js";
import { TimelineView } from "./timeline/view.js";

const TITLE = "A trial that found nothing";

/** What `--keep-history` saved. */
export function KeptTrial({ result }: { result: SavedResult }) {
  const timelineAt = useContext(Timelines);
  if (!result.keptHistory) return null;
  const timeline = timelineAt(result.keptHistory);
  return (
    <section class="kept">
      <h3>{TITLE}</h3>
      {timeline ? (
        <TimelineView timeline={timeline} title={TITLE} fileName={slug(whereWords(result))} />
      ) : (
        <p class="quiet">This report has no room for more timelines. Run this cell alone to get its own.</p>
      )}
      <p class="replay">
        <b>History</b> <code>{result.keptHistory}</code>
      </p>
      {timeline && timeline.messages.length > 0 && (
        <Disclosure summary="Commands sent">{() => <Commands messages={timeline.messages} />}</Disclosure>
      )}
    </section>
  );
}
