import { Redis } from "ioredis";

/** For a promise that never rejects. Gives undefined if it takes longer. */
const within = (ms, promise) =>
  new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    promise.then(resolve).finally(() => clearTimeout(timer));
  });

export const isError = (answer) => answer instanceof Error;

/** One server, or several that vote. */
export function connectServers({ slip }, { servers, ttlMs }) {
  const all = servers.map((server) => new Redis(server).on("error", () => {}));
  const needed = slip === "minority-quorum" ? 1 : Math.floor(all.length / 2) + 1;
  const answerOf = (redis, step, lease) => step(redis, lease).catch((error) => new Error(error.message));

  return {
    /** Each server's answer: true, false, an error, or undefined from one that a vote cannot wait for. */
    ask(step, lease, isAsked = () => true) {
      const answers = all.map(async (redis, index) => isAsked(index) && answerOf(redis, step, lease));
      return Promise.all(all.length === 1 ? answers : answers.map((answer) => within(ttlMs / 10, answer)));
    },
    agree: (answers) => answers.filter((answer) => answer === true).length >= needed,
    refuse: (answers) => answers.filter((answer) => answer === false).length > all.length - needed,
    throwIfFailed(answers) {
      if (answers.filter(isError).length > all.length - needed) throw answers.find(isError);
    },
    /** Never fails and never waits long, so that an addition cannot cost the lock anything. */
    note: (commands) => within(ttlMs / 50, Promise.allSettled(commands.map((command) => all[0].call(...command)))),
    nextNumber: (key) => all[0].incr(`${key}:owners`),
    close() {
      for (const redis of all) redis.disconnect();
    },
  };
}
