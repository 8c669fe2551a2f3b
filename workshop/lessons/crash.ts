import type { Lesson } from "../protocol.js";
import { HELD, OVERSOLD } from "./claims.js";

const scenario = "crash-on-acquire";

export const crash: Lesson = {
  id: "crash",
  title: "SETNX and a crash",
  setting: `The lock takes two commands: \`SETNX\` to win the key, and \`PEXPIRE\` to give it a second to live.

A sends the first. Then its process is killed: a deploy, say, or a lack of memory. B wants a ticket.`,
  runs: [
    {
      id: "two-commands",
      label: "Two commands",
      request: { lock: "setnx-expire", scenario },
      claim: { shows: ["stuck"], blame: "bug", grants: 0 },
    },
    {
      id: "one-command",
      label: "One command",
      request: { lock: "naive-del", scenario },
      claim: { ...HELD, grants: 1 },
    },
  ],
  predict: {
    question: "When does B get the lock?",
    run: "two-commands",
    choices: [
      { text: "After a second, when the key expires", when: { ...HELD, grants: 1 } },
      { text: "Never, and neither does anyone else", when: { shows: ["stuck"], grants: 0 } },
      { text: "Too soon, and a sale is lost", when: OVERSOLD },
    ],
  },
  explanation: `A died between its two commands, so its key has no expiry. Redis does not tie a key to the connection
that wrote it, and a dead process runs no \`finally\`. B gives up. So do the two fresh clients that the lab sends in later.

The gap is under a millisecond wide. A busy service crosses it millions of times a day.`,
  fix: {
    text: `Close the gap: \`SET key value PX 1000 NX\` writes the key and its expiry as one. A dies at the same spot, its
key drains, and B gets in.

A lock that expires is a *lease*, and its length is its *TTL*. We have just allowed the server to take the lock away from
a client without asking. Most of this course is the bill for that.`,
    run: "one-command",
  },
};
