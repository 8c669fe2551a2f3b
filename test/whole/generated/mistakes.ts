import { kindKey } from "../../../lab/model/finding.js";
import { STORAGES } from "./lock/storages.js";
import { SLIPS } from "./slips.js";

const LEASE_TOLERANCE = 0.02;

export const bugsOf = ({ findings }) => findings.filter(({ blame }) => blame === "bug");

export function isSlipFound({ slip }, result) {
  const { check } = SLIPS[slip];
  return check === undefined || bugsOf(result).some((bug) => bug.check === check);
}

function wrongBugs(spec, result) {
  const { overlap, ...others } = SLIPS[spec.slip].causes(spec);
  const trueCauses = { ...others, overlap, "lost-update": overlap };
  return bugsOf(result).flatMap((bug) => {
    const causes = trueCauses[bug.check] ?? [];
    const text = `${kindKey(bug)}: ${bug.summary}`;
    if (causes.length === 0) return [{ kind: "false bug", text }];
    return bug.cause === "unknown" || causes.includes(bug.cause) ? [] : [{ kind: "false cause", text }];
  });
}

function wrongLessons({ storage, renewal, slip }, { learned, notes }, ttlMs) {
  if (!learned) return ["nothing was learned"];
  const careful = { keys: STORAGES[storage].keys, leaseMs: ttlMs, renews: renewal !== "none" };
  const { keys, leaseMs, renews } = { ...careful, ...SLIPS[slip].learned?.(ttlMs) };
  // Even where the keys are left open, none may be an addition's.
  const areKeysRight = learned.keys.every((key) => careful.keys.test(key)) && (!keys || learned.keys.length > 0);
  const isLeaseRight = leaseMs === undefined || Math.abs(learned.leaseMs - leaseMs) <= LEASE_TOLERANCE * leaseMs;
  return [
    !areKeysRight && `keys are [${learned.keys.join(", ")}], and should match ${careful.keys}`,
    notes[0].includes("cannot see") && notes[0],
    !isLeaseRight && `leaseMs is ${learned.leaseMs}, and should be ${leaseMs}`,
    renews !== undefined && learned.renews !== renews && `renews is ${learned.renews}`,
  ].filter(Boolean);
}

/** Each way in which a search's result differs from what is known of its lock. */
export function mistakesIn(result, spec, ttlMs) {
  const found = bugsOf(result).map(kindKey).join(", ") || "no bug";
  return [
    ...(result.reason === undefined ? [] : [{ kind: "inconclusive", text: result.reason }]),
    ...wrongBugs(spec, result),
    ...(isSlipFound(spec, result) ? [] : [{ kind: "missed slip", text: `no ${SLIPS[spec.slip].check}, but ${found}` }]),
    ...wrongLessons(spec, result, ttlMs).map((text) => ({ kind: "mislearned", text })),
  ];
}
