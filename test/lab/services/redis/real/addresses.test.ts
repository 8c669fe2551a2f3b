import { expect, it } from "vitest";
import { readdressMessage, readdressReply } from "../../../../../lab/services/redis/real/addresses.js";
import { errorReply, type Reply } from "../../../../../lab/services/redis/resp.js";

// The servers know each other as 4001 and 4002, and the client has them at 51 and 52. It has no link to 4009.
const ports = (port: number) => ({ 4001: 51, 4002: 52 })[port];
const H = "127.0.0.1";
const map = (...items: Reply[]): Reply => ({ kind: "map", items });
const verbatim = (text: string): Reply => ({ kind: "verbatim", text });
const push = (...items: Reply[]): Reply => ({ kind: "push", items });
const told = (command: string, reply: Reply, queued?: string[][]) =>
  readdressReply(reply, command.split(" "), ports, queued);

const replica = (own: number, master: number) => [
  ...["name", `${H}:${own}`, "ip", H, "port", `${own}`, "last-ping-reply", "4001"],
  ...["master-host", H, "master-port", `${master}`],
];

// Each is written as a function of the ports: a master's, its replica's, and one that leads to no link.
it.each<[string, (master: number, replica: number, other: number) => Reply]>([
  ["SENTINEL get-master-addr-by-name mymaster", (m) => [H, `${m}`]],
  ["SENTINEL masters", (m) => [["name", "mymaster", "ip", H, "port", `${m}`, "quorum", "2"]]],
  ["sentinel slaves mymaster", (m, r) => [replica(r, m)]],
  ["SENTINEL REPLICAS mymaster", (m, r) => [map(...replica(r, m))]],
  ["CLUSTER SLOTS", (m, r) => [[4001, 4002, [H, m, "a1", []], [H, r, "b2", map()]]]],
  ["CLUSTER SHARDS", (m) => [map("slots", [0, 4001], "nodes", [map("port", m, "ip", H, "endpoint", H, "role", "x")])]],
  ["CLUSTER NODES", (m, r, bus) => verbatim(`a1 ${H}:${m}@${bus} master - 0-4001\nb2 ${H}:${r}@${bus} slave a1\n`)],
  ["CLUSTER REPLICAS a1", (_, r, bus) => [`b2 ${H}:${r}@${bus} slave a1 0 4001 2 connected`]],
  ["INFO", (m, _, other) => `tcp_port:${m}\r\nused_memory:4001\r\nslave0:ip=${H},port=${other},offset=4002\r\n`],
  ["INFO replication", (m) => verbatim(`role:slave\r\nmaster_host:${H}\r\nmaster_port:${m}\r\n`)],
  ["INFO sentinel", (m) => `master0:name=mymaster,status=ok,address=${H}:${m},slaves=1\r\n`],
  [
    "ROLE",
    (_, r, other) => [
      "master",
      4001,
      [
        [H, `${r}`, "4001"],
        [H, `${other}`, "0"],
      ],
    ],
  ],
  ["ROLE", (m) => ["slave", H, m, "connected", 4002]],
  ["CONFIG GET *", (m, r, bus) => map("port", `${r}`, "cluster-port", `${bus}`, "replicaof", `${H} ${m}`)],
  ["CLIENT INFO", (m) => `id=7 addr=${H}:4002 laddr=${H}:${m} name=${H}:4001\n`],
  ["GET stock", (m) => errorReply(`MOVED 4002 ${H}:${m}`)],
  ["EXEC", (_, r) => errorReply(`EXECABORT Transaction discarded because of: ASK 7 ${H}:${r}`)],
  ["EVAL script 0", (m) => [1, errorReply(`MOVED 7 ${H}:${m} script: on @user_script:1.`)]],
])("gives a client its own ports in the reply to %s", (command, reply) => {
  expect(told(command, reply(4001, 4002, 4009))).toEqual(reply(51, 52, 0));
});

it.each<[string, Reply]>([
  ["GET role", `${H}:4001`],
  ["GET stock", `MOVED 7 ${H}:4001`],
  ["HGETALL info", map("ip", H, "port", "4001")],
  ["CLUSTER GETKEYSINSLOT 7 2", [`${H}:4001`]],
  ["EVAL script 0", [H, 4001]],
  ["EVAL script 0", errorReply(`MOVED 7 ${H}:4009`)],
])("leaves the user's own data in the reply to %s", (command, reply) => {
  expect(told(command, reply)).toBe(reply);
});

it("reads each reply of a transaction as its own command's", () => {
  const replies = (port: number): Reply => [[H, 4001], ["slave", H, port], errorReply(`MOVED 7 ${H}:${port}`)];
  expect(told("exec", replies(4001), [["LRANGE"], ["ROLE"], ["GET", "a"]])).toEqual(replies(51));
});

it.each<[boolean, (master: number, replica: number) => Reply]>([
  [true, (m, r) => ["message", "+switch-master", `mymaster ${H} ${m} ${H} ${r}`]],
  [true, (m, r) => push("pmessage", "*", "+sdown", `slave ${H}:${r} ${H} ${r} @ mymaster ${H} ${m}`)],
  [false, (m, r) => push("message", "__sentinel__:hello", `${H},${r},a1,0,mymaster,${H},${m},0`)],
  [false, () => ["message", "+switch-master", `mymaster ${H} 4001 ${H} 4002`]],
])("changes the ports in Sentinels' messages and in no user's: %#", (isFromSentinel, message) => {
  expect(readdressMessage(message(4001, 4002), isFromSentinel, ports)).toEqual(message(51, 52));
});
