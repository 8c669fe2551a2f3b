import { getPriority, setPriority } from "node:os";

// What these tests start inherits it, and so does not stall the trials that run in real time beside them.
setPriority(Math.max(getPriority(), 10));
