import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { eachMapping, originalPositionFor, sourceContentFor, TraceMap } from "@jridgewell/trace-mapping";
import { fromMapFileSource, fromSource } from "convert-source-map";
import type { Bundle } from "../sandbox/bundle.js";
import type { ProbedCode } from "./probes.js";
import type { Position } from "./stack.js";

/** A place in a file as its author wrote it. The path is absolute. */
export interface Original {
  file: string;
  line: number;
  column: number;
  /** Of the function that it is in, where a stack said so. */
  name?: string | undefined;
}

/** A module that was compiled before the lab saw it may have a map of its own. One that cannot be read is as none. */
function ownMapOf(file: string): TraceMap | undefined {
  try {
    const text = readFileSync(file, "utf8");
    let mapFile = file;
    const read = (name: string): string => {
      mapFile = resolve(dirname(file), decodeURIComponent(name));
      return readFileSync(mapFile, "utf8");
    };
    const map = fromSource(text) ?? fromMapFileSource(text, read);
    return map ? new TraceMap(map.toObject(), pathToFileURL(mapFile).href) : undefined;
  } catch {
    return undefined;
  }
}

/** From a bundle's lines to those of its files, through every source map on the way. It reads nothing until it is asked. */
export class CodeMap {
  /** The probes that have run, in any process. */
  readonly reached = new Set<number>();
  /** The files that have been on the stack of a command. */
  readonly senders = new Set<string>();
  /** The functions that a calm trial showed to be helpers. A finding's own trial may be too short to. */
  helpers: ReadonlySet<string> = new Set();
  private parsed: TraceMap | undefined;
  private readonly ownMaps = new Map<string, TraceMap | undefined>();
  private readonly texts = new Map<string, string[] | undefined>();
  /** The module in the bundle that each file became. */
  private readonly modules = new Map<string, string>();

  constructor(
    private readonly json: string,
    private readonly mapFile: string,
    readonly probed?: Omit<ProbedCode, "code">,
  ) {}

  /** Nothing for code that a compiler added. */
  originalOf([line, column, name]: Position): Original | undefined {
    let unprobed = column;
    for (const [at, length] of this.probed?.insertions.get(line) ?? [])
      if (at < unprobed) unprobed = Math.max(at, unprobed - length);
    const original = this.deeper(originalPositionFor(this.map, { line, column: unprobed - 1 }));
    return original && { ...original, name };
  }

  linesOf(file: string): string[] {
    return this.texts.get(file) ?? [];
  }

  /** Each piece of the bundle, before any probe was added, that comes from one of these files. */
  piecesOf(files: ReadonlySet<string>): (Original & { at: Position })[] {
    const pieces: (Original & { at: Position })[] = [];
    // Only a module through which one of them was found can hold it.
    const modules = new Set([...files].map((file) => this.modules.get(file)));
    eachMapping(this.map, ({ source, originalLine: line, originalColumn: column, generatedLine, generatedColumn }) => {
      // At the start of a line, esbuild repeats where the line before ended.
      const original =
        generatedColumn > 0 && source !== null && modules.has(source)
          ? this.deeper({ source, line, column })
          : undefined;
      if (original && files.has(original.file)) pieces.push({ ...original, at: [generatedLine, generatedColumn + 1] });
    });
    return pieces;
  }

  private get map(): TraceMap {
    this.parsed ??= new TraceMap(this.json, pathToFileURL(this.mapFile).href);
    return this.parsed;
  }

  private deeper(found: { source: string | null; line: number | null; column: number | null }): Original | undefined {
    const inModule = this.inFile(this.map, found);
    if (!inModule || !found.source) return undefined;
    if (!this.ownMaps.has(inModule.file)) this.ownMaps.set(inModule.file, ownMapOf(inModule.file));
    const own = this.ownMaps.get(inModule.file);
    const further = own && originalPositionFor(own, inModule);
    if (further?.source === null) return undefined;
    // Many packages ship a map and not the sources that it names. The compiled file is then all that one can read.
    const original = (own && further && this.inFile(own, further)) || inModule;
    this.modules.set(original.file, found.source);
    return original;
  }

  /** Nothing if the file cannot be read. */
  private inFile(map: TraceMap, { source, line, column }: Parameters<CodeMap["deeper"]>[0]): Original | undefined {
    if (!source?.startsWith("file:") || line === null || column === null) return undefined;
    const file = fileURLToPath(source);
    if (!this.texts.has(file)) {
      const text = sourceContentFor(map, source) ?? (existsSync(file) ? readFileSync(file, "utf8") : undefined);
      this.texts.set(file, text?.replace(/^\uFEFF/, "").split(/\r\n|[\n\r\u2028\u2029]/));
    }
    return this.texts.get(file) && { file, line, column };
  }
}

/** Kept apart from each bundle, which goes to other processes that have no use for its map. */
export const CODE_MAPS = new WeakMap<Bundle, CodeMap>();

export function noteReached(bundle: Bundle, probes: readonly number[]): void {
  for (const probe of probes) CODE_MAPS.get(bundle)?.reached.add(probe);
}
