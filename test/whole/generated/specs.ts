import fc from "fast-check";
import { ADDITIONS } from "./lock/additions.js";
import { STORAGES } from "./lock/storages.js";
import { SLIPS } from "./slips.js";

/** Permits on several servers are left out: three holders of two permits can each have a majority of three. */
const SHAPES = [
  { nodes: 1, permits: 1 },
  { nodes: 3, permits: 1 },
  { nodes: 1, permits: 2 },
  { nodes: 1, permits: 3 },
];

const fits = ({ counts, isNumbered }, { nodes, permits }) => (permits === 1 || counts) && (nodes === 1 || !isNumbered);

const DESIGNS = Object.keys(STORAGES).flatMap((storage) =>
  SHAPES.filter((shape) => fits(STORAGES[storage], shape)).flatMap((shape) =>
    ["none", "declared", "undeclared"].flatMap((renewal) =>
      [false, true].map((signal) => ({ storage, ...shape, renewal, signal })),
    ),
  ),
);

const designsFor = (slip) => DESIGNS.filter((design) => (SLIPS[slip].needs ?? []).every((need) => need(design)));

const arbitrarySlip = fc.oneof(
  { weight: 1, arbitrary: fc.constant("none") },
  { weight: 2, arbitrary: fc.constantFrom(...Object.keys(SLIPS).filter((slip) => slip !== "none")) },
);

/** The slip comes first, so that one which fits few designs is drawn as often as any. */
const arbitrarySpec = arbitrarySlip.chain((slip) =>
  fc
    .tuple(fc.constantFrom(...designsFor(slip)), fc.constantFrom(...Object.keys(ADDITIONS)))
    .map(([design, addition]) => ({ ...design, addition, slip })),
);

export const nameOf = ({ storage, nodes, permits, renewal, signal, addition, slip }) =>
  [storage, `${nodes}x${permits}`, renewal, signal ? "signal" : "silent", addition, slip].join("_");

export function specNamed(name) {
  const [addition, slip] = name.split("_").slice(-2);
  const specs = addition in ADDITIONS && slip in SLIPS ? designsFor(slip) : [];
  const spec = specs.map((design) => ({ ...design, addition, slip })).find((other) => nameOf(other) === name);
  if (!spec) throw new Error(`The generator has no lock named ${name}.`);
  return spec;
}

/** All different. A larger sample begins with the smaller ones of its seed. */
export function sampleSpecs(count, seed) {
  const drawn = fc.sample(arbitrarySpec, { seed, numRuns: 4 * count, unbiased: true });
  const specs = [...new Map(drawn.map((spec) => [nameOf(spec), spec])).values()];
  if (specs.length < count) throw new Error(`Only ${specs.length} of ${count} locks were different.`);
  return specs.slice(0, count);
}
