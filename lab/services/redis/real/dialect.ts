import { type Dialect, readClient, sending, type TappedRequest } from "../../contract/dialect.js";
import { INJECTED_ERROR, isAllowedWhileBusy } from "../busy.js";
import { isHandshake } from "../handshake.js";
import { CommandReader, describeReply, encodeReply, errorReply } from "../resp.js";
import { mayBlock, nameOf } from "./commands.js";
import { Upstream } from "./upstream.js";

export const respDialect: Dialect = (tap) => {
  const { socket } = tap;
  const queue = tap.openQueue();
  const reader = new CommandReader();
  let upstream: Upstream | undefined;
  let isOpening = true;

  function requestOf(args: string[]): TappedRequest {
    const isTransactional = (): boolean => upstream?.inTransaction || nameOf(args) === "multi";
    return {
      args,
      kind: isHandshake(args) ? "handshake" : "write",
      turnMs: () => (!isTransactional() && mayBlock(args) ? 0 : Infinity),
      async run() {
        upstream ??= new Upstream(
          tap.serverPort(),
          {
            received: (bytes, answersCommand) => queue[answersCommand ? "reply" : "push"](sending(socket, bytes)),
            closed: () => tap.serverLeft(),
          },
          tap,
        );
        const reply = await upstream.run(args);
        return reply === undefined ? undefined : describeReply(reply);
      },
      fail() {
        if (upstream?.inTransaction || isAllowedWhileBusy(args)) return undefined;
        const reply = errorReply(INJECTED_ERROR);
        queue.reply(sending(socket, encodeReply(reply, 2)));
        return describeReply(reply);
      },
    };
  }

  readClient(tap, (chunk) => {
    const bytes = chunk.toString("latin1");
    // Redis would read these as an inline command, and wait for its end or answer with errors.
    if (isOpening && /^\0|^[A-Z]+ \S+ HTTP\//.test(bytes))
      throw new Error("it opened as another service's client does");
    isOpening = false;
    for (const args of reader.feed(bytes)) queue.request(requestOf(args));
  });
  return () => upstream?.close();
};
