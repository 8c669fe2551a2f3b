import { quorumLock } from "../bases/quorum.js";

// Counts a server that answers with an error as one that granted.
export default quorumLock(3, "error-counted-as-yes");
