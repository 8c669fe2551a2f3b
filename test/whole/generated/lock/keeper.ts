import { isError } from "./servers.js";

/** Counted from the request, since a server's count cannot have begun sooner. */
export function trustLeftMs({ slip }, ttlMs, askedAt) {
  const trustedMs = slip === "hard-coded-deadline" ? 2700 : 0.9 * ttlMs;
  return askedAt + trustedMs - performance.now();
}

/** Looks after a lease while its work runs: renews it, and signals its loss, as far as the spec has either. */
export function keep(spec, { servers, steps, ttlMs }, lease) {
  const { renewal, signal, slip } = spec;
  const lost = new AbortController();
  let [deadline, renewals, isStopped] = [undefined, undefined, false];

  function trustFrom(askedAt) {
    clearTimeout(deadline);
    if (signal && slip !== "no-deadline") deadline = setTimeout(() => lost.abort(), trustLeftMs(spec, ttlMs, askedAt));
  }

  async function renew() {
    const askedAt = performance.now();
    const answers = await servers.ask(steps.renew, lease);
    if (isStopped) return;
    if (slip === "uncaught-renewal") servers.throwIfFailed(answers);
    if (slip === "renewal-stops-on-error" && answers.some(isError)) clearInterval(renewals);
    if (servers.refuse(answers)) lost.abort();
    else if (servers.agree(answers) && slip !== "deadline-never-moves") trustFrom(askedAt);
  }

  trustFrom(lease.askedAt);
  if (renewal !== "none" && slip !== "renewal-never-starts")
    renewals = setInterval(renew, slip === "rare-renewal" ? 1.2 * ttlMs : ttlMs / 4);

  return {
    told: signal ? { signal: lost.signal } : undefined,
    stop() {
      isStopped = true;
      clearInterval(renewals);
      clearTimeout(deadline);
    },
  };
}
