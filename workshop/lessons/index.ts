import type { Lesson } from "../protocol.js";
import { choosing } from "./choosing.js";
import { crash } from "./crash.js";
import { debate } from "./debate.js";
import { failover } from "./failover.js";
import { fencing } from "./fencing.js";
import { gcPause } from "./gc-pause.js";
import { noLock } from "./no-lock.js";
import { redlock } from "./redlock.js";
import { slowWork } from "./slow-work.js";
import { wrongRelease } from "./wrong-release.js";

/** In this order, each lesson breaks the cure of the one before. */
export const LESSONS: Lesson[] = [
  noLock,
  crash,
  wrongRelease,
  slowWork,
  gcPause,
  failover,
  redlock,
  debate,
  fencing,
  choosing,
];
