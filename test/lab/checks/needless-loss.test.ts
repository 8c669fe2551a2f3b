import { expect, it } from "vitest";
import { history } from "../../support/history-builder.js";

const holding = (entry = {}) => history({ renews: true }).learnedAs().acquire(0, "A", entry);

it("tells why a lease ran out with no fault", () => {
  expect(holding().kinds(1500)).toEqual(["needless-loss bug no-renewal"]);
  expect(holding().ask(300, "A", "eval", "0").kinds(1500)).toEqual(["needless-loss bug failed-renewal"]);
  expect(holding().set(300, "A").kinds(1500)).toEqual(["needless-loss bug late-renewal"]);
});

it("blames an alarm while the lease stands", () => {
  expect(holding({ goodUntil: 400 }).set(300, "A").look(450, "A", false).kinds()).toEqual([
    "needless-loss bug false-alarm",
  ]);
});

it("finds nothing while the lease is renewed, after any fault, or in a lock that does not renew", () => {
  expect(holding().set(600, "A").kinds(1500)).toEqual([]);
  expect(holding().fault(100, "script-flush", {}).kinds(1500)).toEqual([]);
  expect(history().learnedAs().acquire(0, "A").kinds(1500)).toEqual([]);
});
