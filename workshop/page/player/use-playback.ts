import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Beat } from "./beats.js";

/** Real time from one beat to the next: enough to read it, and longer where a lease drains. */
function spellMs(beats: readonly Beat[], position: number, ttlMs: number): number {
  const index = Math.floor(position);
  const gapMs = (beats[index + 1]?.time ?? 0) - (beats[index]?.time ?? 0);
  return 1000 + 2000 * Math.min(1, Math.max(0, gapMs) / ttlMs);
}

/** A position among the beats. New beats put it back to `start`. */
export function usePlayback(beats: readonly Beat[], ttlMs: number, start: number) {
  const last = beats.length - 1;
  const fresh = { beats, position: start, isPlaying: false };
  const [kept, setKept] = useState(fresh);
  const { position, isPlaying } = kept.beats === beats ? kept : fresh;
  const seek = (to: number, plays = false): void =>
    setKept({ beats, position: Math.max(0, Math.min(last, to)), isPlaying: plays && to < last });

  useEffect(() => {
    if (!isPlaying) return;
    let previous = performance.now();
    let frame = requestAnimationFrame(function advance() {
      // A hidden tab gets no frames, and should not skip ahead when it returns.
      const elapsedMs = Math.min(250, performance.now() - previous);
      previous = performance.now();
      setKept((now) => {
        if (!now.isPlaying) return now;
        const to = Math.min(last, now.position + elapsedMs / spellMs(beats, now.position, ttlMs));
        return { beats, position: to, isPlaying: to < last };
      });
      frame = requestAnimationFrame(advance);
    });
    return () => cancelAnimationFrame(frame);
  }, [isPlaying, beats]);

  return {
    position,
    isPlaying,
    last,
    seek,
    back: () => seek(Math.ceil(position) - 1),
    forward: () => seek(Math.floor(position) + 1),
    toggle: () => seek(position === last ? 0 : position, !isPlaying),
  };
}

export type Playback = ReturnType<typeof usePlayback>;

/** The player's keys work anywhere on the page, except on a control that has its own use for them. */
export function usePlayerKeys({ back, forward, toggle, seek, last }: Playback, isOn: boolean): void {
  useLayoutEffect(() => {
    const actions: Record<string, () => void> = {
      ArrowLeft: back,
      ArrowRight: forward,
      k: toggle,
      Home: () => seek(0),
      End: () => seek(last),
    };
    const onKeyDown = (event: KeyboardEvent): void => {
      const isTaken = event.target instanceof Element && event.target.matches("select, input:not(.scrubber)");
      if (!isOn || isTaken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
      const action = actions[event.key];
      if (action) event.preventDefault();
      action?.();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });
}
