import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { defineLock } from "locklab";

/** No lock: it dials again whenever its socket closes. After the work it waits for a PONG, and throws what its sockets told. */
export default defineLock({
  name: "socket-log",
  async connect({ servers }) {
    const log: string[] = [];
    const note = (word: string) => log.at(-1) === word || log.push(word);
    let socket: ReturnType<typeof connect>;
    let isClosed = false;
    const dial = () => {
      socket = connect(servers[0]);
      socket
        .on("data", () => note("pong"))
        .on("end", () => note("end"))
        .on("error", (error) => note(error.code))
        .on("close", () => isClosed || setTimeout(() => isClosed || dial(), 20));
    };
    dial();
    await new Promise((resolve) => socket.once("connect", resolve));
    return {
      async withLock(_key, work) {
        await work();
        note("worked");
        while (log.at(-1) !== "pong") {
          if (socket.readyState === "open") socket.write("*1\r\n$4\r\nPING\r\n");
          await sleep(50);
        }
        throw new Error(log.join(" "));
      },
      close() {
        isClosed = true;
        socket.destroy();
      },
    };
  },
});
