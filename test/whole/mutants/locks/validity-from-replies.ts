import { quorumLock } from "../bases/quorum.js";

// Does not take the time that the vote took off its validity.
export default quorumLock(3, "validity-from-replies");
