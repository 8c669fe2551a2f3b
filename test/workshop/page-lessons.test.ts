import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Lab } from "../../lab/runner/lab.js";
import { LESSONS } from "../../workshop/lessons/index.js";
import { beatsOf } from "../../workshop/page/player/beats.js";
import { clientsAt } from "../../workshop/page/player/clients.js";
import { Recording } from "../../workshop/page/player/recording.js";
import { serversAt, stockAt } from "../../workshop/page/player/servers.js";
import { trafficAt } from "../../workshop/page/player/traffic.js";
import { catalogueOf } from "../../workshop/server/catalogue.js";
import { playLesson } from "../../workshop/server/play-lesson.js";
import { Playground } from "../../workshop/server/playground.js";

let lab: Lab;
let playground: Playground;
beforeAll(async () => {
  lab = new Lab(1);
  playground = await Playground.load(lab);
});
afterAll(() => lab.close());

describe.each(LESSONS)("the lesson $id", (lesson) => {
  it("has one right answer, and no run that proves nothing", async () => {
    const { runs } = await playLesson(lesson, playground);
    expect(Object.keys(runs)).toHaveLength(lesson.runs.length);
    expect(Object.values(runs).map(({ verdict }) => verdict)).not.toContain("inconclusive");
  });

  it.each(lesson.runs)("tells the truth about $id", async (run) => {
    // A lesson can be played only if its run bears out a choice.
    const predict = { question: "", run: run.id, choices: [{ text: "", when: run.claim }] };
    expect(run.claim).not.toEqual({});
    await expect(playLesson({ ...lesson, runs: [run], predict }, playground)).resolves.toMatchObject({ answer: 0 });
  });

  it("points only at runs that it has", () => {
    const linked = [...JSON.stringify(lesson).matchAll(/\]\(([\w-]+)\)/g)].map(([, id]) => id);
    expect(lesson.runs.map(({ id }) => id)).toEqual(expect.arrayContaining([...linked, lesson.fix.run]));
  });
});

describe("the player", () => {
  async function played(lock: string, scenario: string) {
    const run = await playground.run({ lock, scenario });
    if ("notApplicable" in run) throw new Error(run.notApplicable);
    const { locks } = catalogueOf(playground, { mode: "live", folder: null });
    const recording = new Recording(run, locks.find(({ name }) => name === lock)?.source ?? "");
    const lines = beatsOf(recording).flatMap((beat) => beat.lines);
    const when = (text: string): number => lines.find((line) => line.text.includes(text))?.time ?? Number.NaN;
    return { recording, lines, when };
  }

  it("tells a failed poll once, and every renewal", async () => {
    const { recording, lines } = await played("watchdog", "slow-work");
    expect(recording.commands.filter(({ reply }) => reply === "nil").length).toBeGreaterThan(10);
    expect(lines.filter(({ text }) => text.endsWith("→ nil"))).toHaveLength(1);
    expect(lines.filter(({ text }) => text.includes("EVAL RENEW"))).toHaveLength(4);
  });

  it("tells the try that wins, even if an earlier one had the same answers", async () => {
    const { lines } = await played("redlock", "slow-grant");
    expect(lines.filter(({ text }) => /A's `SET.*OK from every server/.test(text))).toHaveLength(2);
  });

  it("shows a paused holder believing in its lock until it has written", async () => {
    const { recording, when } = await played("watchdog", "gc-pause");
    const viewAt = (text: string) => clientsAt(recording, when(text))[0];
    expect(viewAt("A was paused")).toMatchObject({ state: "paused", truth: "A holds it", isMistaken: false });
    expect(viewAt("B enters")).toMatchObject({ believes: "I hold the lock", truth: "B holds it", isMistaken: true });
    expect(viewAt("A writes")).toMatchObject({ state: "inside", isMistaken: true });
    expect(stockAt(recording, when("A writes"))).toMatchObject({ left: 99, sales: 2, lost: 1 });
  });

  it("drains a key, and drops it where the clock jumps", async () => {
    const { recording, when } = await played("redlock", "quorum-clock-jump");
    const leftAt = (time: number) => serversAt(recording, time).map(({ keys }) => keys[0]?.leftMs);
    const about = (ms: number) => expect.closeTo(ms, -1);
    expect(leftAt(when("jumped"))).toEqual([undefined, about(1000), about(1000), undefined, undefined]);
    expect(leftAt(when("jumped") + 400)[1]).toEqual(about(600));
  });

  it("keeps a delayed request or reply in flight, and finds its line in the source", async () => {
    const race = await played("get-del", "release-race");
    const [wire] = trafficAt("A", race.recording, race.when("B enters"));
    expect(wire).toMatchObject({ state: "request", words: "DEL stock is held up" });
    const lines = wire?.command ? race.recording.linesOf(wire.command) : [];
    expect(lines.map((line) => race.recording.source.split("\n")[line])).toEqual([
      expect.stringContaining("redis.del("),
    ]);
    const slow = await played("set-nx-lua", "slow-grant");
    expect(trafficAt("A", slow.recording, slow.when("B enters"))).toMatchObject([{ state: "reply" }]);
  });
});
