import type { Lesson } from "../protocol.js";
import { HELD } from "./claims.js";

export const wrongRelease: Lesson = {
  id: "wrong-release",
  title: "Whose lock did you delete?",
  setting: `The lease lasts a second, and the lock is released with a plain \`DEL\`.

A is slow today, and works for almost a second and a half. Its lease expires and B takes the lock. Then A finishes and
tidies up, just as C arrives.`,
  runs: [
    {
      id: "del",
      label: "Plain DEL",
      request: { lock: "naive-del", scenario: "wrong-release" },
      claim: { shows: ["foreign-release", "overlap"], blame: "bug" },
    },
    {
      id: "get-del",
      label: "GET, then a late DEL",
      request: { lock: "get-del", scenario: "release-race" },
      claim: { shows: ["foreign-release"], blame: "bug" },
    },
    {
      id: "late-script",
      label: "A late script",
      request: { lock: "set-nx-lua", scenario: "release-race" },
      claim: HELD,
    },
    {
      id: "script",
      label: "Script, slow A",
      request: { lock: "set-nx-lua", scenario: "wrong-release" },
      claim: { shows: ["overlap"], lacks: ["foreign-release"], blame: "limit" },
    },
  ],
  predict: {
    question: "B is well within its own lease. Is its lock safe?",
    run: "del",
    choices: [
      { text: "Yes: C waits until B is done", when: { lacks: ["foreign-release", "stuck"] } },
      { text: "No: B loses its lock, and C walks in", when: { shows: ["foreign-release", "overlap"] } },
      { text: "Too safe: the key is never freed", when: { shows: ["stuck"] } },
    ],
  },
  explanation: `\`DEL\` removes whatever is there, and by then the key was B's. One slow client has robbed a blameless one.

The obvious repair is to store a unique value, \`GET\` it, and delete only if it is yours. But that is two commands again.
[Hold up the DEL on its way](get-del), and it lands on B's lock all the same.`,
  fix: {
    text: `Compare and delete in one Lua script, which Redis runs with nothing in between. Now A's release finds B's
value and leaves it be, [however late it comes](late-script).

The *bug* is gone, and C waits its turn. Yet A and B were still inside together. That is a *limit* of the design, and no
care in the release can mend it.`,
    run: "script",
  },
};
