// The container's main process. It ends when the lab hangs up, even by SIGKILL, and Docker then removes the container.

import { createServer } from "node:net";
import { DEADLINE_MS } from "../../../system/waiting.js";
import { serveLab } from "./agent.js";
import { AGENT_IS_READY, AGENT_PORT, SECRET_VARIABLE } from "./protocol.js";

const secret = process.env[SECRET_VARIABLE] ?? "";
const abandoned = setTimeout(() => process.exit(1), DEADLINE_MS);

const listener = createServer((socket) => {
  socket.on("error", () => {});
  socket.on("readable", function admit() {
    const offered = socket.read(secret.length);
    if (offered === null) return;
    socket.off("readable", admit);
    if (String(offered) !== secret) return void socket.destroy();
    clearTimeout(abandoned);
    listener.close();
    socket.on("close", () => process.exit(0));
    serveLab(socket);
  });
}).listen(AGENT_PORT, "0.0.0.0", () => console.log(AGENT_IS_READY));
