import { expect, test } from "vitest";
import { checked, recordsOf } from "./support.js";

const FORMS = {
  JSON: (records) => records.map((record) => JSON.stringify(record)),
  logfmt: (records) =>
    records.map((record) =>
      Object.entries(record)
        .map((pair) => pair.join("="))
        .join(" "),
    ),
  CSV: (records) => records.map(({ time, client, event, key, token = "" }) => [time, client, event, key, token].join()),
};
const textOf = (form, lines) => [...(form === "CSV" ? ["time,client,event,key,token"] : []), ...lines].join("\n");

/** Each step that ends in `!` is cut within its event word. */
function damaged(form, steps) {
  const lines = FORMS[form](recordsOf(steps.replaceAll("!", "")));
  const cut = (line) => line.slice(0, line.search(/acquired|released/) + 3);
  return {
    log: textOf(
      form,
      lines.map((line, index) => (steps.split(" ")[index].endsWith("!") ? cut(line) : line)),
    ),
  };
}

test.for([
  ["A:acquired A:released B:acquired!", "held", "a last acquire while nobody is inside"],
  ["A:acquired A:released B:acquired B:released!", "held", "a last release that nobody came before"],
  ["B:acquired B:released A:acquired B:acquired!", "inconclusive", "a last acquire while another is inside"],
  ["A:acquired B:acquired B:released A:released!", "inconclusive", "a last release that may show an overlap"],
  ["A:acquired B:acquired! A:released B:released", "inconclusive", "an acquire in the middle"],
  ["A:acquired A:released! B:acquired B:released A:acquired! A:released", "inconclusive", "two that join two holds"],
  ["A:acquired B:acquired C:released! A:released B:released", "violated", "a line that no overlap rests on"],
])("%s is %s: %s", async ([steps, verdict]) => {
  for (const form of Object.keys(FORMS)) {
    const result = await checked(damaged(form, steps));
    const count = steps.split("!").length - 1;
    expect(result, form).toMatchObject({ verdict, log: { skipped: count, damaged: count } });
  }
});

test.for(Object.keys(FORMS))("a sound log in %s has no finding, wherever its last line is cut", async (form) => {
  const lines = FORMS[form](recordsOf("A:acquired#1203 A:released B:acquired#1204"));
  const text = textOf(form, lines);
  for (let end = text.length - lines[2].length; end <= text.length; end++)
    expect((await checked({ log: text.slice(0, end) })).verdict, text.slice(0, end)).toBe("held");
});

test.for(["JSON", "logfmt"])(
  "a cut first line of %s is counted, and matters only if it may hide an overlap",
  async (form) => {
    for (const [steps, verdict] of [
      ["A:acquired A:released B:acquired B:released", "held"],
      ["A:acquired B:acquired B:released A:released", "inconclusive"],
    ]) {
      const text = textOf(form, FORMS[form](recordsOf(steps)));
      for (const start of [2, 12, text.indexOf("vent"), text.indexOf("ired")])
        expect(await checked({ log: text.slice(start) }), text.slice(start)).toMatchObject({
          verdict,
          log: { damaged: 1 },
        });
    }
  },
);

test("keeps the whole row that follows a cut one on its line", async () => {
  const [first, ...rest] = FORMS.JSON(recordsOf("A:acquired B:acquired A:released B:released"));
  for (let end = 9; end < first.length; end += 5) {
    const { log } = await checked({ log: [first, first.slice(0, end) + rest.join("\n")].join("\n") });
    expect(log, first.slice(0, end)).toMatchObject({ overlaps: 1, damaged: 1 });
  }
});

test("a damaged row of another event casts no doubt, and a damaged member of an array does", async () => {
  const records = recordsOf("A:acquired A:released A:renewed B:acquired B:released");
  const lines = FORMS.JSON(records).join("\n");
  expect((await checked({ log: lines.replace('"renewed",', '"renewed" ') })).verdict).toBe("held");
  const array = JSON.stringify(records, null, 2).replace('"renewed"', '"acq');
  expect(await checked({ log: array })).toMatchObject({ verdict: "inconclusive", log: { events: 4, damaged: 1 } });
});

test("reads NaN and a last comma, and takes a run of NULs, but not one, for lost lines", async () => {
  const [first, ...rest] = FORMS.JSON(recordsOf("A:acquired B:acquired A:released B:released"));
  const resultWith = (line) => checked({ log: [first.replace("}", ',"load":NaN,}'), line, ...rest].join("\n") });
  expect((await resultWith("ready\0")).log).toMatchObject({ overlaps: 1, damaged: 0 });
  expect((await resultWith("\0".repeat(8))).verdict).toBe("inconclusive");
});

test("a sound log from Docker holds, wherever its first or last line is cut", async () => {
  const lines = FORMS.JSON(recordsOf("A:acquired A:released B:acquired B:released A:acquired A:released")).map((line) =>
    JSON.stringify({ log: `${line}\n`, stream: "stdout", time: "2025-02-01T08:00:09Z" }),
  );
  const text = lines.join("\n");
  for (let cut = 1; cut < lines[0].length - 2; cut += 7) {
    const log = text.slice(cut, -cut);
    expect(await checked({ log }), log).toMatchObject({ verdict: "held", log: { skipped: 2 } });
  }
});

test.for([
  ["time=2025-02-01T08:00:09Z msg=up and running", "held"],
  ["time=2025-02-01T08:00:09Z level=info cli", "inconclusive"],
  ["time=2025-02-01T08:00:09Z client=C", "inconclusive"],
  ['Error: {"code":5} happened', "held"],
  ['{"time":"2025-02-01T08:00:09Z","client":"C","event":"acq\uFFFDired"}', "inconclusive"],
])("with %s in its middle, a sound log is %s", async ([line, verdict]) => {
  const lines = FORMS.logfmt(recordsOf("A:acquired A:released")).toSpliced(1, 0, line);
  expect(await checked({ log: `${lines.join("\n")}\n` })).toMatchObject({ verdict, log: { skipped: 1 } });
});
