import { careful, plainLock } from "../bases/plain.js";

// A singleton that keeps its owner values by key, so a later call's value replaces an earlier one's.
const owners = new Map<string, string>();

export default plainLock(
  { name: "owners-by-key" },
  {
    async acquire(call) {
      const granted = await careful.acquire(call);
      if (granted) owners.set(call.key, call.owner);
      return granted;
    },
    release: (call) => careful.release({ ...call, owner: owners.get(call.key) ?? "" }),
  },
);
