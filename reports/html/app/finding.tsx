import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import type { SavedFinding, SavedResult } from "../../../lab/model/report.js";
import { toMicroseconds } from "../../../lab/model/words.js";
import { replayCommand } from "../../text.js";
import type { Timeline } from "../../timeline/model.js";
import { blameWords, factsOf } from "../../words.js";
import { CodeFrame } from "./code.js";
import { Commands } from "./commands.js";
import { Disclosure } from "./disclosure.js";
import { Story } from "./story.js";
import { TimelineView } from "./timeline/view.js";

/** Gives the timeline of a saved history, by its path. */
export const Timelines = createContext<(path: string) => Timeline | undefined>(() => undefined);

interface Props {
  finding: SavedFinding;
  result: SavedResult;
  id: string;
}

function FindingBody({ finding, result, id }: Props) {
  const { story, summary, time, replay, history, confirmed } = finding;
  const timeline = useContext(Timelines)(history);
  const [cursor, setCursor] = useState<number>();
  // An overlap's damage is counted with the lost update that it let happen.
  const sequels = result.findings.filter((other) => other.history === history && other.cause === finding.cause);
  const sequel = finding.check === "overlap" ? sequels.find(({ damage }) => damage) : undefined;
  const facts = factsOf({ ...finding, damage: finding.damage ?? sequel?.damage });
  if (confirmed === undefined && (result.engine === "real" || result.engine === "docker"))
    facts.push(["Confirmation", "Found on real servers."]);
  if (confirmed === undefined && result.engine === "sim")
    facts.push(["Confirmation", `Simulated only.${replay ? " Add --confirm to try it on real servers." : ""}`]);
  return (
    <>
      {timeline ? (
        <TimelineView
          timeline={timeline}
          title={summary}
          story={story}
          brokenAt={result.engine === "log" ? time : toMicroseconds(time - timeline.origin)}
          cursor={cursor}
          fileName={id.replaceAll("/", ".")}
        />
      ) : (
        <p class="quiet">This report has no room for more timelines. Replay the finding to get its own.</p>
      )}
      <div class="telling">
        <div>
          <Story finding={finding} clock={timeline?.clock} onPoint={setCursor} />
          <CodeFrame finding={finding} />
        </div>
        <dl class="facts">
          {facts.map(([heading, text]) => (
            <div key={heading}>
              <dt>{heading}</dt>
              <dd>{text}</dd>
            </div>
          ))}
        </dl>
      </div>
      <p class="replay">
        <b>{replay ? "Replay" : "History"}</b> <code>{replay ? replayCommand(replay, result.exec) : history}</code>
        <a href={`#${id}`}>Link to this finding</a>
      </p>
      {timeline && timeline.messages.length > 0 && (
        <Disclosure summary="Commands sent">{() => <Commands messages={timeline.messages} />}</Disclosure>
      )}
    </>
  );
}

export function FindingCard(props: Props & { startsOpen: boolean }) {
  const { finding, id, startsOpen } = props;
  const summary = (
    <>
      <span class={`badge ${finding.accepted === undefined ? finding.blame : "accepted"}`}>{blameWords(finding)}</span>
      <span class="what">
        <span class="sentence">{finding.summary}</span>
        <span class="quiet">
          {finding.check} · {finding.cause}
          {finding.fails && " · fails this run"}
        </span>
      </span>
    </>
  );
  return (
    <Disclosure id={id} class="finding card" startsOpen={startsOpen} summary={summary}>
      {() => <FindingBody {...props} />}
    </Disclosure>
  );
}
