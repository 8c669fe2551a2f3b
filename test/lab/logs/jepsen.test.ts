import { expect, test } from "vitest";
import { checked } from "./support.js";

const operationsOf = (steps: string[]): string[] =>
  steps.map((step, index) => {
    const [process, type, f, ...rest] = step.split(" ");
    return `{:type :${type}, :f :${f}, :process ${process}, :time ${index * 1e6}, ${rest.join(" ")}}`;
  });
const history = (...steps: string[]) => ({ "history.edn": `[${operationsOf(steps).join("\n")}]\n` });
const acquire = (process: number, rest = "") => [`${process} invoke acquire ${rest}`, `${process} ok acquire ${rest}`];
const release = (process: number, rest = "") => [`${process} invoke release ${rest}`, `${process} ok release ${rest}`];

test("a lease that is lost after its holder left is a remark, and no overlap", async () => {
  const { verdict, remarks } = await checked(
    history(
      "1 invoke release",
      "1 fail release :error :not-held",
      ...acquire(3),
      "3 invoke release",
      ":nemesis info stop",
      ...acquire(0),
      '3 fail release :error [:not-found "no such lease"]',
      ...release(0),
    ),
  );
  expect(verdict).toBe("held");
  expect(remarks).toEqual([expect.stringMatching(/process 3 was lost before it released.*edn:9.*no such lease/)]);
});

test("an acquire that succeeds before the holder begins to release is an overlap", async () => {
  const lines = operationsOf([...acquire(0), ...acquire(1), ...release(0), ...release(1)]);
  const { findings } = await checked({ history: lines.map((line) => `#jepsen.history.Op${line}`).join("\n") });
  expect(findings[0]?.story.find(({ violation }) => violation)?.text).toBe("acquires the lock (history:4)");
});

test("an acquire with an unknown outcome is no hold", async () => {
  const { verdict, remarked } = await checked(
    history(...acquire(0), "1 invoke acquire", "1 info acquire", ...release(0)),
  );
  expect(verdict).toBe("held");
  expect(remarked).toMatch(/acquire of process 1 .* may or may not/);
});

test("independent keys are judged apart", async () => {
  const [a, b] = [":value [1 nil]", ":value [2 nil]"];
  const { verdict } = await checked(history(...acquire(0, a), ...acquire(1, b), ...release(0, a), ...release(1, b)));
  expect(verdict).toBe("held");
});

const holdsOf = (...steps: [process: number, f: string, key: string, time: string][]) => ({
  "log.edn": steps
    .flatMap(([process, f, key, time]) =>
      [":invoke", ":ok"].map(
        (type) => `{:type ${type} :f :${f} :value [${key} nil] :process ${process} :time ${time}}`,
      ),
    )
    .join("\n"),
});

test.each([
  ["{:id 1}", "{:id 2}"],
  ["#{1}", "#{2}"],
])("the keys %s and %s are two locks", async (one, other) => {
  const files = holdsOf(
    [0, "acquire", one, "1"],
    [1, "acquire", other, "2"],
    [0, "release", one, "3"],
    [1, "release", other, "4"],
  );
  expect((await checked(files)).log).toMatchObject({ keys: 2, overlaps: 0 });
});

test("a huge :time hides no overlap", async () => {
  const at = (first: string, time: string) =>
    holdsOf(
      [0, "acquire", "1", first],
      [1, "acquire", "1", time],
      [0, "release", "1", time],
      [1, "release", "1", time],
    );
  expect((await checked(at("1.7e18", "1.7e18"))).causes).toEqual(["two-holders"]);
  await expect(checked(at("0", "1.7e18"))).rejects.toThrow("line 3: its :time is over 104 days after the first");
});
