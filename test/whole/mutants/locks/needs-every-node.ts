import { quorumLock } from "../bases/quorum.js";

// Wants a yes from every server.
export default quorumLock(3, "needs-every-node");
