import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ADDITIONS } from "./additions.js";
import { keep, trustLeftMs } from "./keeper.js";
import { isError } from "./servers.js";
import { STORAGES } from "./storages.js";

/** One call of `withLock`. It is careful in all but its spec's slip. */
export async function call(spec, client, key, work) {
  const { storage, addition, slip } = spec;
  const { servers, steps, ttlMs, waitMs } = client;
  const caller = randomUUID();
  const calledAt = performance.now();

  async function note(moment, owner) {
    const commands = ADDITIONS[addition][moment]?.({ key, caller, owner, ttlMs });
    if (commands) await servers.note(commands);
  }

  function newOwner() {
    if (slip === "constant-owner") return "locked";
    return STORAGES[storage].isNumbered ? servers.nextNumber(key) : randomUUID();
  }

  const release = async (lease, isAsked) => servers.throwIfFailed(await servers.ask(steps.release, lease, isAsked));

  async function tryToTake() {
    await note("try");
    const lease = { key, owner: await newOwner(), askedAt: performance.now() };
    const answers = await servers.ask(steps.take, lease);
    if (slip === "deadline-from-reply") lease.askedAt = performance.now();
    if (servers.agree(slip === "fails-open" ? answers.map((answer) => isError(answer) || answer) : answers)) {
      // Before the look at the deadline, which so covers any time that this takes.
      await note("grant", lease.owner);
      if (trustLeftMs(spec, ttlMs, lease.askedAt) > 0) return lease;
    }
    await release(lease, (index) => answers[index] !== false);
    servers.throwIfFailed(answers);
  }

  async function hold(lease) {
    const keeper = keep(spec, client, lease);
    let hasThrown = true;
    try {
      await work(keeper.told);
      hasThrown = false;
    } finally {
      const isForgotten = slip === "no-release" || (hasThrown && ["no-finally", "leaked-renewal"].includes(slip));
      if (!(isForgotten && slip === "leaked-renewal")) keeper.stop();
      await note("release", lease.owner);
      if (!isForgotten) await release(lease);
    }
  }

  try {
    while (performance.now() - calledAt <= waitMs) {
      const lease = await tryToTake();
      if (lease && slip === "gives-up-holding" && performance.now() - calledAt > ttlMs / 2) return;
      if (lease) return await hold(lease);
      await sleep(ttlMs * (0.1 + 0.1 * Math.random()));
    }
  } finally {
    await note("end");
  }
}
