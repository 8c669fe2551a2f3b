import { it } from "vitest";
import { Upstream } from "../../../../../lab/services/redis/real/upstream.js";
import { describeReply } from "../../../../../lab/services/redis/resp.js";
import { describeWithPrograms } from "../../../../support/real-servers.js";
import { START } from "./model.js";
import { ORACLE_PROGRAMS, startOracle } from "./oracle.js";

describeWithPrograms(ORACLE_PROGRAMS, "the tap's session", () => {
  it.concurrent.for([
    ["2", undefined],
    ["3", undefined],
    ["2", "LOADING"],
  ] as const)("tells a shard's messages from replies in RESP%s, %s", async ([protocol, state], test) => {
    const oracle = await startOracle(START, "cluster");
    test.onTestFinished(oracle.stop);
    const messages: string[] = [];
    const received = (bytes: string, answersCommand: boolean) => void (answersCommand || messages.push(bytes));
    const session = new Upstream(
      oracle.port,
      { received, closed() {} },
      { isSentinel: false, linkTo: () => undefined },
    );
    const run = async (line: string) => describeReply((await session.run(line.split(" "))) ?? null);
    await run(`HELLO ${protocol}`);
    await oracle.refuseWith(state);
    test
      .expect([await run("SSUBSCRIBE c1"), await run("SSUBSCRIBE c2")])
      .toEqual([test.expect.stringContaining("MOVED"), "OK"]);
    await oracle.control.call("SPUBLISH", "c2", "hello");
    test.expect(await run("PING")).toMatch(/pong|LOADING/i);
    test.expect(messages).toEqual([test.expect.stringMatching(/smessage.*c2.*hello/s)]);
    await run("SUNSUBSCRIBE");
    test.expect(await run("TIME")).toContain(String(START / 1000));
  });
});
