import { plainLock } from "../bases/plain.js";

// Compares a value that every holder shares.
export default plainLock(
  { name: "constant-value" },
  {
    owner: () => "locked",
  },
);
