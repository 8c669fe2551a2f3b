import type { Beat } from "./beats.js";
import type { Playback } from "./use-playback.js";

export const MARKS = { violation: "✗", fault: "↯" };

export function Controls({ playback, beats, when }: { playback: Playback; beats: readonly Beat[]; when: string }) {
  const { position, last, isPlaying, back, forward, toggle, seek } = playback;
  const step = `step ${Math.floor(position)} of ${last}`;
  return (
    <div class="controls">
      <button type="button" class="primary play" title="K" aria-keyshortcuts="k" onClick={toggle}>
        {isPlaying ? "Pause" : "Play"}
      </button>
      <button type="button" aria-keyshortcuts="ArrowLeft" onClick={back}>
        ← Back
      </button>
      <button type="button" aria-keyshortcuts="ArrowRight" onClick={forward}>
        Step →
      </button>
      <div class="track">
        {beats.map(({ lines }, index) => {
          const kind = lines.findLast((line) => line.kind)?.kind;
          return (
            kind && (
              <span key={index} class={kind} aria-hidden="true" style={{ left: `${(100 * index) / last}%` }}>
                {MARKS[kind]}
              </span>
            )
          );
        })}
        <input
          class="scrubber"
          type="range"
          aria-label="Position in the run"
          aria-valuetext={`${step}, ${when}`}
          max={last}
          step="any"
          value={position}
          onInput={({ currentTarget }) => seek(currentTarget.valueAsNumber)}
        />
      </div>
      <span class="clock">
        <b>{when}</b> <span class="quiet">{step}</span>
      </span>
    </div>
  );
}
