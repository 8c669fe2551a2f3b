import { plainLock } from "../bases/plain.js";

// Returns the work from inside try without awaiting it, so the release comes first.
export default plainLock(
  { name: "work-not-awaited" },
  {
    run: (work) => void work().catch(() => {}),
  },
);
