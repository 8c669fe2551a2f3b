import { useMemo } from "preact/hooks";
import { TimelineView } from "../../../reports/html/app/timeline/view.js";
import type { Run } from "../../protocol.js";
import { Inline } from "../prose.js";
import { chiefFinding } from "../verdict.js";
import { beatsOf, timeAt } from "./beats.js";
import { clientsAt } from "./clients.js";
import { Controls, MARKS } from "./controls.js";
import { Recording } from "./recording.js";
import { Source } from "./source.js";
import { Stage } from "./stage.js";
import { trafficAt } from "./traffic.js";
import { usePlayback, usePlayerKeys } from "./use-playback.js";

interface Props {
  run: Run;
  source: string;
  /** `sealed` shows the opening scene and gives nothing away. `climax` is the chief finding, or else the end. */
  opens: "sealed" | "start" | "climax";
}

/** A reference lock's comments point at its flaw. */
const withoutComments = (source: string): string => source.replace(/^ *\/\/.*\n/gm, "");

export const RunTimeline = ({ run, cursor }: { run: Run; cursor?: number }) => (
  <TimelineView timeline={run.timeline} title={`Timeline of ${run.lock}`} fileName={run.lock} cursor={cursor} />
);

export function Player({ run, source, opens }: Props) {
  const recording = useMemo(() => new Recording(run, source), [run]);
  const beats = useMemo(() => beatsOf(recording), [recording]);
  const climax = beats.findLastIndex(({ time }) => time <= (chiefFinding(run)?.time ?? Infinity));
  const playback = usePlayback(beats, run.plan.ttlMs, opens === "climax" ? climax : 0);
  const isOpen = opens !== "sealed";
  usePlayerKeys(playback, isOpen);

  const time = timeAt(beats, playback.position);
  const elapsedMs = Math.max(0, time - run.timeline.origin);
  const clients = clientsAt(recording, time).map((client) => ({
    client,
    wires: trafficAt(client.name, recording, time),
  }));
  const visitors = clients.map(({ client: { name, state, isWorking }, wires }) => {
    const wire = wires.at(-1);
    const command = wires.findLast((other) => other.command && other.time === wire?.time)?.command;
    const waitsAt =
      state === "idle" ? undefined : recording.commands.findLast((sent) => sent.client === name && sent.time <= time);
    const at = command ?? (isWorking ? undefined : waitsAt);
    const lines = at ? recording.linesOf(at) : isWorking ? recording.workLines : [];
    return { client: name, lines, command, since: wire?.time ?? (isWorking ? -1 : -2) };
  });
  const latest = visitors
    .filter(({ lines }) => lines.length > 0)
    .sort((first, second) => second.since - first.since)[0];

  return (
    <section class={isOpen ? "player" : "player sealed"} aria-label="Player">
      {isOpen && <Controls playback={playback} beats={beats} when={`${elapsedMs.toFixed(1)} ms`} />}
      <ul class="narration" aria-live={playback.isPlaying ? "off" : "polite"}>
        {beats[Math.floor(playback.position)]?.lines.map(({ text, kind }, index) => (
          <li key={index} class={kind}>
            {kind && `${MARKS[kind]} `}
            <Inline text={text} />
          </li>
        ))}
        {playback.position === 0 && (
          <li class="quiet">{isOpen ? "Step with → and ←, or play with K" : "Make your prediction to run it"}</li>
        )}
      </ul>
      <div class="scene">
        <Stage recording={recording} time={time} clients={clients} />
        <Source
          name={run.lock}
          source={isOpen ? source : withoutComments(source)}
          visitors={visitors}
          focus={latest?.lines[0]}
          caption={latest?.command && `${latest.client}: ${recording.wordsFor(latest.command)}`}
        />
      </div>
      {isOpen && <RunTimeline run={run} cursor={elapsedMs} />}
    </section>
  );
}
