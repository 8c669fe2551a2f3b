import { type SessionTerms, sessionName } from "./protocol.js";

/** Far more than the trials that run at once can open. */
const MOST_KEPT = 50_000;

/** Only its handshake tells a session's timeout and password, so the dialect leaves them here for the observer. */
const seen = new Map<string, Map<number, SessionTerms>>();

export function rememberSession(terms: SessionTerms, port: number): void {
  const name = sessionName(terms.id);
  seen.set(name, (seen.get(name) ?? new Map()).set(port, terms));
  for (const oldest of seen.keys()) if (seen.size <= MOST_KEPT || !seen.delete(oldest)) break;
}

/** Servers of two trials that start in the same ms give the same names. A session may also outlive its member. */
export function termsOf(session: string, ports: readonly number[]): SessionTerms | undefined {
  const byPort = [...(seen.get(session) ?? [])];
  return (byPort.findLast(([port]) => ports.includes(port)) ?? byPort.at(-1))?.[1];
}
