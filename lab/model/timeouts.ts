import { duration } from "./words.js";

/** What a client does about a reply that does not come, in ms from its command. */
export interface Timeout {
  /** When it first sent the command again, or else closed the connection to try another. */
  retry?: { ms: number; by: "resending" | "reconnecting" } | undefined;
  givesUpMs?: number | undefined;
}

/** A phase in which the client just waited has none. */
export interface Timeouts {
  acquire?: Timeout | undefined;
  release?: Timeout | undefined;
}

function deeds({ retry, givesUpMs }: Timeout): string {
  const after = (ms: number): string => `after ${duration(Number(ms.toPrecision(2)))}`;
  return [
    retry && `${retry.by === "resending" ? "is sent again" : "reconnects"} ${after(retry.ms)}`,
    givesUpMs !== undefined && `gives up ${after(givesUpMs)}`,
  ]
    .filter(Boolean)
    .join(" and ");
}

/** "With no reply, an acquire is sent again after 3.0 s, so some faults are sized to outlast that." */
export function timeoutWords({ acquire, release }: Timeouts): string | undefined {
  const [first, second] = [acquire && deeds(acquire), release && deeds(release)];
  if (!first && !second) return undefined;
  const both = [first && `an acquire ${first}`, second && `a release ${second}`].filter(Boolean).join(", and ");
  const what = first === second ? `an acquire or a release ${first}` : both;
  return `With no reply, ${what}, so some faults are sized to outlast that.`;
}
