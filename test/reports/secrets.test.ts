import { join } from "node:path";
import { inspect } from "node:util";
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { shardRecord } from "../../lab/commands/shard-record.js";
import { loadExecLock } from "../../lab/loading/exec-lock.js";
import { addressesIn, withoutPasswords, YOUR_VALUE } from "../../lab/model/secrets.js";
import { WHOLE } from "../../lab/model/shard.js";
import { maskOf, nameMaskOf } from "../../lab/system/mask.js";
import { expectOneLine, folderWithEditedLock, locklab } from "../support/cli.js";
import { expectNoSecretIn } from "./no-secret.js";

it.each([
  "redis://me:hunter2@cache",
  '{"password": "hunter2"}',
  "PUT {url}/v1/kv/stock?acquire=s1&token=hunter2&dc=one",
])("masks the login that an error quotes in %s", (text) =>
  expect(withoutPasswords(text)).toBe(text.replace("hunter2", "any")),
);

it.each(['{"type":"acquired","token":7}', "stale token=7"])("leaves %s alone", (text) =>
  expect(withoutPasswords(text)).toBe(text),
);

it.each([
  ["{url}", "{url}"],
  ["{port}", "{port}"],
  ["redis://me:hunter2@{host}:{port}/2", "redis://:any@{host}:{port}/2"],
  ["{url}?key=hunter2", YOUR_VALUE],
  ["{url}/hunter2", YOUR_VALUE],
  ["{host}:{port},login=hunter2", YOUR_VALUE],
  ['{"host":"{host}","key":"hunter2"}', YOUR_VALUE],
  ["{host} hunter2 {port}", YOUR_VALUE],
  [YOUR_VALUE, YOUR_VALUE],
  ["hunter2", undefined],
])("keeps of the variable %s only %s", (value, kept) => expect(addressesIn({ X: value }).X).toBe(kept));

it("makes no secret of the name of the runtime that a command starts", () => {
  const masked = ["node x.js", "run node"].map((command) => maskOf(command, {})("at node:net"));
  expect(masked).toEqual(["at node:net", "at ***:net"]);
});

describe("what a program repeats of its command", () => {
  const PLACES = ["X=@ run", "env X='@' run", "run --x=@", "run x://me:@@host/", "(run $(echo @))", "@ 1"];
  const ECHOES = [
    (text) => text,
    (text) => `got${text}too`,
    (text) => `${text.slice(0, 5)}…`,
    (text) => text.slice(2),
    (text) => inspect(JSON.stringify([text])),
    (text) => encodeURIComponent(`a ${text}`),
  ];

  it("is masked, wherever it stood and however it is quoted or cut", () => {
    const secret = fc.stringMatching(/^[QZ]{8,30}$/);
    const places = fc.constantFrom(...PLACES);
    fc.assert(
      fc.property(secret, places, fc.constantFrom(...ECHOES), (secret, place, echo) => {
        expect(maskOf(place.replace("@", secret), {})(`failed: ${echo(secret)}`)).toMatch(/^failed: [^QZ]+$/);
      }),
      { seed: 42, numRuns: 500 },
    );
    expect(maskOf("run -pQZQZQZ", {})("login QZQZQZ")).toBe("login ***");
  });

  it("is masked if it is short, all punctuation, or filled in by the shell", () => {
    vi.stubEnv("MINE", "opensesame");
    onTestFinished(() => void vi.unstubAllEnvs());
    const mask = maskOf("run 482 '!@#%^+' $MINE", { PIN: "7731" });
    expect(mask("482, !@#%^+, opensesame, 7731, 4820")).toBe("***, ***, ***, ***, 4820");
  });

  it.each(["aB;3x&Q9(z7", "to be, or no", "a;b3", "k*1?zz"])("is masked if it is the quoted word %s", (secret) => {
    for (const command of [`run --password '${secret}'`, `P="${secret}" run \${`, `sh -c "run --p='${secret}'"`])
      expect(maskOf(command, {})(`bad: ${secret}`)).toBe("bad: ***");
  });

  it("is masked if it stands beside an address in a variable", () => {
    expect(maskOf("", { DSN: "{host}:{port},pwd=Marmalade" })("127.0.0.1:1 hates Marmalade")).toBe(
      "127.0.0.1:1 hates ***",
    );
  });

  it("keeps the ordinary words of a file's path, and of a lock's name", () => {
    const command = "python3 examples/exec/redis-py/lock.py careful ghp_4f9a1c77";
    expect(maskOf(command, {})("lock.py: redis lost the lock")).toBe("***: redis lost the lock");
    expect(nameMaskOf(command, {})("redis-py careful 4f9a1c77")).toBe("redis-py careful ***");
    expect(maskOf("./lab @examples/exec/redisson/pom.xml @4f9a1c77", {})("lab redisson pom.xml 4f9a1c77")).toBe(
      "lab redisson *** ***",
    );
  });

  it.each([
    ["qzsecret --help", /not found/],
    ["./qzsecret/run", /not found|No such file/],
    ["node qzsecret.mjs", /Node\.js|MODULE_NOT_FOUND/i],
    ["X=qzsecret; echo $X", /which is not JSON/],
    [`echo '{"name":"x","qzsecret":1}'`, /not a lock's declaration/],
    ["echo 'qzsecret", /ended \(exit code 2\)/],
  ])("is in no error about %s", async (command, cause) => {
    const { message } = await loadExecLock(command, {}).catch((error) => error);
    expect(message).toMatch(cause);
    expect(message).not.toContain("qzsecret");
  });
});

it("gives a shard no digest against which a secret could be guessed", () => {
  const recordWith = (secret: string) => {
    const lock = { exec: `run ${secret}`, program: { command: `run ${secret}` }, declaration: { name: "x" } };
    return shardRecord(WHOLE, [lock], [], { env: { PIN: secret, URL: `{url}?pin=${secret}` } });
  };
  expect(recordWith("1234")).toEqual(recordWith("9876"));
});

it("saves no value of --env that a lock file prints or throws", async () => {
  const blab = 'console.log(process.env.X); Promise.reject(new Error("bad " + process.env.X)); await work(';
  const cwd = folderWithEditedLock("naive-del", "await work(", blab);
  const { stdout } = await locklab(["run", "calm", "--lock", "lock.ts", "--env", "X=qzgiven", "--out", "out"], { cwd });
  expect(stdout).toContain("bad ***");
  expectNoSecretIn(join(cwd, "out"), ["qzgiven"], stdout);
});

it("asks for a variable again where a plan could not keep it", async () => {
  const cwd = folderWithEditedLock("naive-del", "new Redis(servers[0])", "new Redis(JSON.parse(process.env.CFG))");
  const flag = ["--env", 'CFG={"host":"{host}","port":{port}}'];
  const { report } = await locklab(["run", "wrong-release", "--lock", "lock.ts", ...flag, "--json"], { cwd });
  const replay = ["replay", report.results[0].findings[0].replay];
  expectOneLine(await locklab(replay, { cwd }), "Give --env CFG=… again.");
  expect((await locklab([...replay, ...flag], { cwd })).exitCode).toBe(1);
});
