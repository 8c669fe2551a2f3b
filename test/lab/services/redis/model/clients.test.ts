import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { Queue, QueueEvents, Worker } from "bullmq";
import { Redis } from "ioredis";
import { Redis as Redis5 } from "ioredis5";
import { createClient } from "redis";
import { createClient as createClient4 } from "redis4";
import { createClient as createClient6 } from "redis6";
import { expect, it, onTestFinished } from "vitest";
import { CommandReader, encodeReply, type Reply } from "../../../../../lab/services/redis/resp.js";
import { Model } from "./model.js";

const host = "127.0.0.1";

async function serve(model: Model): Promise<number> {
  const listener = createServer((socket) => {
    const reader = new CommandReader();
    const write = (reply: Reply) => socket.write(encodeReply(reply, session.protocol), "latin1");
    const session = model.server.connect({ push: write, unblocked: write });
    socket.setEncoding("latin1").on("data", (bytes: string) => {
      for (const args of reader.feed(bytes)) {
        const outcome = session.execute(args);
        if (typeof outcome !== "symbol") write(outcome);
      }
      if (session.quitting) socket.end();
    });
  });
  await once(listener.listen(0, host), "listening");
  onTestFinished(() => void listener.close());
  return (listener.address() as AddressInfo).port;
}

interface Client {
  set(key: string, value: string): Promise<unknown>;
  quit(): Promise<unknown>;
}

const forIoredis = (port: number) => ({ host, port, db: 1, password: "any", connectionName: "a" });
const forNodeRedis = (port: number) => ({ socket: { host, port }, database: 1, password: "any", name: "a" });

it.each<[string, (port: number) => Client | Promise<Client>]>([
  ["ioredis 6", (port) => new Redis(forIoredis(port))],
  ["ioredis 5", (port) => new Redis5(forIoredis(port))],
  ["node-redis 6", (port) => createClient6(forNodeRedis(port)).connect()],
  ["node-redis 5", (port) => createClient(forNodeRedis(port)).connect()],
  ["node-redis 5 on RESP3", (port) => createClient({ ...forNodeRedis(port), RESP: 3 }).connect()],
  ["node-redis 4", (port) => createClient4(forNodeRedis(port)).connect()],
])("%s connects, writes and quits without meeting a lack", async (_, connect) => {
  const model = new Model();
  const client = await connect(await serve(model));
  expect(await client.set("k", "v")).toBe("OK");
  await client.quit();
  expect(model.lacked).toEqual([]);
  expect(model.server.snapshot().map(({ key }) => key)).toEqual(["db1:k"]);
});

it("lets BullMQ add a job, fail it, work it again and tell of it", async () => {
  const model = new Model();
  const connection = { host, port: await serve(model) };
  const [queue, events] = [new Queue("q", { connection }), new QueueEvents("q", { connection, lastEventId: "0" })];
  const double = async (job: { attemptsMade: number; data: { n: number } }) => {
    if (job.attemptsMade === 0) throw new Error("not yet");
    return job.data.n * 2;
  };
  const worker = new Worker("q", double, { connection });
  const completed = once(events, "completed");
  await queue.add("double", { n: 21 }, { attempts: 2, priority: 1, deduplication: { id: "d" }, removeOnComplete: 5 });
  expect(await completed).toMatchObject([{ returnvalue: 42 }, expect.any(String)]);
  expect(await queue.getJobCounts("completed", "failed")).toEqual({ completed: 1, failed: 0 });
  await queue.obliterate();
  await Promise.all([worker.close(), events.close(), queue.close()]);
  expect(model.lacked).toEqual([]);
});
