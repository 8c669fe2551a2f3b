import type { Lesson } from "../protocol.js";
import { HELD, OVERLAP_ONLY, OVERSOLD } from "./claims.js";

export const debate: Lesson = {
  id: "debate",
  title: "Kleppmann and Sanfilippo",
  setting: `In 2016 Martin Kleppmann argued that Redlock is unsafe, and its author, Salvatore Sanfilippo, replied. We can run
their arguments.

Here is one. All five servers grant A the lock, but their replies take 1.5 s to reach it. The leases last 1 s. By the time
A hears five times "yes", B is inside.`,
  runs: [
    { id: "checked", label: "Slow grant", request: { lock: "redlock", scenario: "slow-grant" }, claim: HELD },
    {
      id: "unchecked",
      label: "Slow grant, no check",
      request: { lock: "redlock-unchecked", scenario: "slow-grant" },
      claim: { ...OVERSOLD, blame: "bug" },
    },
    {
      id: "pause",
      label: "Pause after the check",
      request: { lock: "redlock", scenario: "pause-after-check" },
      claim: { ...OVERSOLD, blame: "limit" },
    },
    { id: "clock", label: "Clock jump", request: { lock: "redlock", scenario: "quorum-clock-jump" }, claim: OVERSOLD },
    {
      id: "guarded",
      label: "Pause, guarded stock",
      request: { lock: "redlock", scenario: "pause-after-check", guard: "version" },
      claim: OVERLAP_ONLY,
    },
  ],
  predict: {
    question: "What does A do with its five stale grants?",
    run: "checked",
    choices: [
      { text: "It throws them away, and waits for B", when: HELD },
      { text: "It enters, but stops before it writes", when: OVERLAP_ONLY },
      { text: "It enters, and a sale is lost", when: OVERSOLD },
    ],
  },
  explanation: "A read its clock before asking and after hearing, saw that the lease was spent, and began again.",
  sides: [
    {
      name: "Sanfilippo",
      text: `That check makes any delay *while acquiring* harmless; only [a Redlock without it](unchecked) falls. A pause
after the check hurts every lock that expires. And clocks need only tick at about the right rate, which operators can
arrange.`,
    },
    {
      name: "Kleppmann",
      text: `Safety should not rest on timing at all. [One pause](pause) or [one clock](clock) gives two holders, and real
systems have both. The resource must be able to refuse the stale one, and Redlock gives it no growing number to go by.`,
    },
  ],
  fix: {
    text: `The runs bear out both: the slow grant is harmless, and the pause is not. What remains is a judgement on how far
to trust your machines.

Both also look to the resource. Sanfilippo says that a check-and-set there needs no growing number. Here the stock checks
a version: two are inside, and no sale is lost. Kleppmann's own cure is next.`,
    run: "guarded",
  },
};
