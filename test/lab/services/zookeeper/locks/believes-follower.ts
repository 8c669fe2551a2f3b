// The reference lock as it was first released. It takes any member's answer for proof that its session lives.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { defineLock, type Work } from "locklab";
import zookeeper, { type Client } from "node-zookeeper-client";

type Reply<Value> = (error: unknown, value?: Value) => void;

/** The server ends each node's name with a number that only grows, as long as its parent stands. */
const numberOf = (node: string) => Number(node.slice(-10));
const isNoNode = (error: unknown) => (error as { code?: number }).code === zookeeper.Exception.NO_NODE;

export default defineLock({
  name: "believes-follower",
  title: "An ephemeral sequential node that watches the one before; its number is the token",
  service: "zookeeper",
  renews: true,
  fair: true,
  connect({ servers, ttlMs, waitMs }) {
    let session: Client | undefined;
    let isClosed = false;
    // Counted from a request that was answered, since the server's count began anew no sooner.
    const trustLeftMs = (zk: Client, askedAt: number) => askedAt + 0.9 * zk.getSessionTimeout() - performance.now();
    // The client itself would wait for an answer for good.
    const ask = <Value>(send: (reply: Reply<Value>) => void, ms = ttlMs) =>
      new Promise<Value | undefined>((resolve, reject) => {
        setTimeout(reject, ms, new Error("ZooKeeper did not answer.")).unref();
        send((error, value) => (error ? reject(error) : resolve(value)));
      });
    const list = async (zk: Client, queue: string) =>
      (await ask<string[]>((reply) => zk.getChildren(queue, reply))) ?? [];

    function openSession() {
      const hosts = servers.map(({ host, port }) => `${host}:${port}`).join();
      const zk = zookeeper.createClient(hosts, { sessionTimeout: ttlMs, spinDelay: ttlMs / 10 });
      let lapse: NodeJS.Timeout;
      // A server that has lost its data never says "expired": it hangs up on a client that knows more.
      zk.on("disconnected", () => (lapse = setTimeout(endSession, zk.getSessionTimeout(), zk).unref()));
      zk.on("connected", () => (zk === session ? clearTimeout(lapse) : zk.close()));
      zk.on("expired", () => endSession(zk)).connect();
      return zk;
    }

    /** The client can crash if it is closed as it connects, so that one is closed when it has. */
    function endSession(zk: Client | undefined) {
      if (zk === session) session = undefined;
      if (zk?.getState() === zookeeper.State.SYNC_CONNECTED) zk.close();
    }

    async function join(zk: Client, queue: string, id: string) {
      const create = () =>
        ask((reply) => zk.create(`${queue}/${id}`, zookeeper.CreateMode.EPHEMERAL_SEQUENTIAL, reply));
      await create().catch((error) => isNoNode(error) && ask((reply) => zk.mkdirp(queue, reply)).then(create));
    }

    async function awaitTurn(zk: Client, queue: string, id: string, giveUpAt: number) {
      // A create whose reply is lost may have worked. The list shows whether it did, by the id in the name.
      await join(zk, queue, id).catch(() => {});
      do {
        try {
          const askedAt = performance.now();
          const nodes = (await list(zk, queue)).sort((first, second) => numberOf(first) - numberOf(second));
          const place = nodes.findIndex((node) => node.startsWith(id));
          if (place < 0 || zk !== session) return undefined;
          if (place === 0 && trustLeftMs(zk, askedAt) > 0) return { node: `${queue}/${nodes[0]}`, askedAt };
          if (place === 0) continue;
          const watch = (wake: Reply<never>) =>
            zk.exists(
              `${queue}/${nodes[place - 1]}`,
              () => wake(null),
              (error, stat) => stat || wake(error),
            );
          await ask(watch, Math.max(1, Math.min(ttlMs, giveUpAt - performance.now())));
        } catch (error) {
          if (isNoNode(error)) return undefined;
          await sleep(ttlMs / 100);
        }
      } while (zk === session && performance.now() < giveUpAt);
      return undefined;
    }

    async function workWhileSure(zk: Client, { node, askedAt }: { node: string; askedAt: number }, work: Work) {
      const lost = new AbortController();
      const abort = () => lost.abort();
      // The deadline needs no answer from the server, so the work may go on through a reconnection or an election.
      let deadline = setTimeout(abort, trustLeftMs(zk, askedAt));
      const check = () => {
        const checkedAt = performance.now();
        zk.exists(node, (error, stat) => {
          if (error || lost.signal.aborted) return;
          clearTimeout(deadline);
          deadline = setTimeout(abort, stat ? trustLeftMs(zk, checkedAt) : 0);
        });
      };
      const checks = setInterval(check, zk.getSessionTimeout() / 3);
      zk.on("expired", abort);
      try {
        await work({ token: numberOf(node), signal: lost.signal });
      } finally {
        abort();
        zk.off("expired", abort);
        clearInterval(checks);
        clearTimeout(deadline);
      }
    }

    /** A node left in a living session would block everyone, so this tries until one or the other is gone. */
    async function leave(zk: Client, queue: string, id: string) {
      while (zk === session) {
        try {
          const own = (await list(zk, queue)).find((node) => node.startsWith(id));
          return own && (await ask((reply) => zk.remove(`${queue}/${own}`, reply)));
        } catch (error) {
          if (isNoNode(error)) return;
          await sleep(ttlMs / 100);
        }
      }
    }

    return {
      async withLock(key, work) {
        const queue = `/lock-${encodeURIComponent(key)}`;
        const giveUpAt = performance.now() + waitMs;
        while (!isClosed && performance.now() <= giveUpAt) {
          session ??= openSession();
          const [zk, id] = [session, `${randomBytes(6).toString("hex")}-`];
          try {
            const turn = await awaitTurn(zk, queue, id, giveUpAt);
            if (turn) return await workWhileSure(zk, turn, work);
          } finally {
            await Promise.race([leave(zk, queue, id), sleep(ttlMs, undefined, { ref: false })]);
          }
        }
      },
      close() {
        isClosed = true;
        endSession(session);
      },
    };
  },
});
