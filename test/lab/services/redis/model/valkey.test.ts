import { expect, it } from "vitest";
import { describeReply } from "../../../../../lab/services/redis/resp.js";
import { describeWithPrograms } from "../../../../support/real-servers.js";
import { Model } from "./model.js";
import { IS_VALKEY, VALKEY_OR_ORACLE } from "./oracle.js";
import { useOracle } from "./suite.js";

const evaluate = (script: string) => ["EVAL", script, "0"];
const DELETE_IF_EQUAL = "return redis.call('GET', ARGV[1]) == ARGV[2] and redis.call('DEL', ARGV[1]) or 0";

/** What says the same to Redis. */
function forRedis([name = "", ...rest]: string[]): string[] {
  if (name === "DELIFEQ") return [...evaluate(DELETE_IF_EQUAL), ...rest];
  return [name, ...rest.map((word) => word.replaceAll("server", "redis").replaceAll("VALKEY_", "REDIS_"))];
}

describeWithPrograms(VALKEY_OR_ORACLE, "Valkey's names", () => {
  const { oracle } = useOracle("alone");

  it("mean what they do on Valkey, or what their equivalents do on Redis", async () => {
    const { send } = new Model().connect();
    const lines = [
      "DELIFEQ k v",
      "SET k v",
      "DELIFEQ k w",
      "GET k",
      "DELIFEQ k v",
      "GET k",
      "HSET h f v",
      "DELIFEQ h v",
    ];
    const scripts = [
      "return {server == redis, server.call('SET', 'k', 1), server.pcall('INCR', 'k'), server.sha1hex('')}",
      "return {type(server.VALKEY_VERSION), server.VALKEY_VERSION_NUM >= 0x080000, server.LOG_WARNING}",
      ...(IS_VALKEY ? ["return server.SERVER_NAME"] : []),
    ];
    for (const args of [...lines.map((line) => line.split(" ")), ...scripts.map(evaluate)]) {
      const real = describeReply(await oracle().control.call(...(IS_VALKEY ? args : forRedis(args))));
      // An error from a script goes on to say where it arose.
      expect(String(send(args)).slice(0, 70), args.join(" ")).toBe(real.slice(0, 70));
    }
  });
});
