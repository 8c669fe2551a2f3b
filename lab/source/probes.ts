import { type AnyNode, parse } from "acorn";
import { fullAncestor } from "acorn-walk";
import { PROBE } from "../sandbox/bundle.js";
import type { Position } from "./stack.js";

/** A stretch of a bundle that runs only if its probe does. */
export interface Probe {
  from: Position;
  to: Position;
}

/** A bundle's code with a call before each statement. No line moves. */
export interface ProbedCode {
  code: string;
  probes: Probe[];
  /** By line: the columns before which text was put, in order, and how long it is. */
  insertions: Map<number, [column: number, length: number][]>;
}

interface Insertion {
  offset: number;
  at: Position;
  text: string;
}

/** Declarations are hoisted, and a block's own statements have probes. */
const isRun = (node: AnyNode): boolean =>
  node.type === "VariableDeclaration" ||
  (node.type.endsWith("Statement") && node.type !== "BlockStatement" && !("directive" in node && node.directive));

/** What goes before and after a node so that `probe` runs first, if the node is one to probe. */
function wrapping(node: AnyNode, parent: AnyNode | undefined, probe: string): [string, string] | undefined {
  if (parent?.type === "ArrowFunctionExpression" && parent.body === node && parent.expression)
    return [`(${probe},`, ")"];
  if (!parent || !isRun(node)) return undefined;
  if (parent.type === "BlockStatement" || parent.type === "SwitchCase") return [`${probe};`, ""];
  const isBranch =
    parent.type === "IfStatement" || (parent.type !== "LabeledStatement" && Object(parent).body === node);
  return isBranch ? [`{${probe};`, "}"] : undefined;
}

const positionOf = ({ line, column }: { line: number; column: number }): Position => [line, column + 1];

/** Nothing for an expression of so many terms that the parser's stack overflows. V8 runs those. */
export function withProbes(code: string): ProbedCode | undefined {
  try {
    return probed(code);
  } catch (error) {
    if (error instanceof Error && /stack/i.test(error.message)) return undefined;
    throw error;
  }
}

function probed(code: string): ProbedCode {
  const tree = parse(code, { ecmaVersion: "latest", allowAwaitOutsideFunction: true, locations: true });
  const probes: Probe[] = [];
  const [openings, closings]: [Insertion[], Insertion[]] = [[], []];
  fullAncestor(tree, (node, _state, ancestors) => {
    const parent = ancestors.at(-2);
    // A function may be sent elsewhere as text, where there is no such name.
    const around = wrapping(node, parent, `typeof ${PROBE}=="function"&&${PROBE}(${probes.length})`);
    if (!around || !node.loc) return;
    const [from, to] = [positionOf(node.loc.start), positionOf(node.loc.end)];
    // A callback that never ran counts from its parameters.
    probes.push({ from: around[0].startsWith("(") && parent?.loc ? positionOf(parent.loc.start) : from, to });
    openings.push({ offset: node.start, at: from, text: around[0] });
    if (around[1]) closings.push({ offset: node.end, at: to, text: around[1] });
  });
  // The walk gives inner nodes first. At one offset, they close first and open last.
  const all = [...closings, ...openings.reverse()].sort((first, second) => first.offset - second.offset);
  const insertions: ProbedCode["insertions"] = new Map();
  const pieces = all.map(({ offset, at: [line, column], text }, index) => {
    insertions.set(line, [...(insertions.get(line) ?? []), [column, text.length]]);
    return code.slice(all[index - 1]?.offset ?? 0, offset) + text;
  });
  return { code: pieces.join("") + code.slice(all.at(-1)?.offset ?? 0), probes, insertions };
}
