import { existsSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, dirname, extname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { fromJSON } from "convert-source-map";
import type { BuildFailure, Format, Loader, Message, Plugin } from "esbuild";
import { messageOf, UsageError } from "../model/errors.js";
import { SERVICES } from "../model/service.js";
import { packageOf } from "../model/source.js";
import { type Bundle, SHARED_PREFIX } from "../sandbox/bundle.js";
import { CODE_MAPS, CodeMap } from "../source/code-map.js";
import { packagePath } from "../system/paths.js";
import { requireLarge } from "../system/require-large.js";
import { withoutNeedlessNaming } from "./own-names.js";

const { build, transform }: typeof import("esbuild") = requireLarge("esbuild");

/**
 * Every other module is loaded anew for each client, since a client is a process of its own. These are slow to load,
 * and keep nothing of a lock in their modules.
 */
const SHARED_PACKAGES =
  /^(ioredis|iovalkey|redis|@redis\/.+|@nestjs\/(common|core)|reflect-metadata|rxjs|lodash|zod|debug|@grpc\/.+)$/;

/** Shared too. A file with none installed beside it borrows one, so that a lock can be tried in an empty folder. */
const CLIENTS = Object.values(SERVICES).map(({ client }) => client);

const LOADERS: Record<string, Loader> = { ".ts": "ts", ".mts": "ts", ".cts": "ts" };

/** esbuild's own output, one form for each kind of import. */
const IMPORT_STATEMENT = new RegExp(`^import (?:([^"';]+?) from )?"${SHARED_PREFIX}(\\d+)";$`, "gm");

interface Manifest {
  name?: string;
  version?: string;
}

interface Mapped {
  code: string;
  map: string;
}

const OWN_MAP = /\/\/# sourceMappingURL=\S+\s*$/;

const GLOBAL_ASSIGNMENT = /\bglobal(?:This)?\.([\w$]+) (?:\?\?|\|\|)?= /g;

const firstErrorOf = (error: unknown): Message | undefined => (error as Partial<BuildFailure>).errors?.[0];

export interface BundleOptions {
  /** Packages that are empty, whether they are installed or not. */
  leftOut?: readonly string[];
  /** Whether its code tells which of its lines have run. */
  hasProbes?: boolean | undefined;
}

/** Bundles a lock or scenario file. Its imports resolve from where it lies, through the tsconfig nearest to it. */
export async function buildBundle(path: string, options: BundleOptions = {}): Promise<Bundle> {
  const file = resolve(path);
  try {
    // Only ESM can await at the top level, and only CommonJS can hold old code that strict mode forbids.
    return await bundleAs("esm", file, options).catch((error) =>
      firstErrorOf(error)?.text.endsWith("due to strict mode") ? bundleAs("cjs", file, options) : Promise.reject(error),
    );
  } catch (error) {
    throw new UsageError(`${path} cannot be loaded: ${explain(error)}`);
  }
}

async function bundleAs(format: Format, file: string, { leftOut = [], hasProbes }: BundleOptions): Promise<Bundle> {
  const outfile = `${file}.js`;
  const shared: string[] = [];
  const packages: Record<string, string> = {};
  const { outputFiles } = await build({
    stdin: {
      contents: `import * as loaded from ${JSON.stringify(file)}; __locklabExport(loaded);`,
      resolveDir: dirname(file),
    },
    bundle: true,
    write: false,
    outfile,
    sourcemap: "external",
    format,
    platform: "node",
    target: "node20",
    supported: { "dynamic-import": false },
    keepNames: true,
    // A function that nothing calls is among the lines that no trial ran.
    treeShaking: !hasProbes,
    logLevel: "silent",
    plugins: [leaveOut(leftOut), shareModules(shared, packages), locateModules],
  });
  const textOf = (path: string): string => outputFiles.find((output) => output.path === path)?.text ?? "";
  const built = await qualifyGlobals({ code: textOf(outfile), map: textOf(`${outfile}.map`) });
  // None of these moves a line, or anything within a line that can send a command.
  const code = withoutNeedlessNaming(
    built.code.replace(/^#!.*|^"use strict";/, "").replace(IMPORT_STATEMENT, importAsCall),
  );
  const probed = hasProbes ? (await import("../source/probes.js")).withProbes(code) : undefined;
  const bundle = { file, code: probed?.code ?? code, shared, packages };
  CODE_MAPS.set(bundle, new CodeMap(built.map, outfile, probed));
  return bundle;
}

function explain(error: unknown): string {
  const { location, text = messageOf(error) } = firstErrorOf(error) ?? {};
  const sentence = `${location ? `${location.file}:${location.line}: ` : ""}${text}.`;
  if (!text.startsWith("Could not resolve")) return sentence;
  const client = CLIENTS.find((name) => text.includes(`"${name}"`));
  if (client) return `It needs the package ${client}. Install it with "npm install --save-dev ${client}".`;
  return `${sentence} ${/"[./]/.test(text) ? "Check the path." : "Is it installed beside the file?"}`;
}

/** Each client has a `globalThis` of its own, where a bare name would not look. */
async function qualifyGlobals({ code, map }: Mapped): Promise<Mapped> {
  const names = [...code.matchAll(GLOBAL_ASSIGNMENT)].map(([, name = ""]) => name);
  const define = names.filter((name) => !(name in globalThis)).map((name) => [name, `globalThis.${name}`]);
  if (define.length === 0) return { code, map };
  return transform(`${code}\n${fromJSON(map).toComment()}`, {
    define: Object.fromEntries(define),
    sourcemap: "external",
  });
}

function importAsCall(_statement: string, bindings: string | undefined, index: string): string {
  const module = `__locklabImport(${index})`;
  if (!bindings) return "";
  const [, defaultName, rest = ""] = /^([^\s{*,]+)?,?\s*(.*)$/s.exec(bindings) ?? [];
  const pattern = rest.startsWith("*") ? rest.slice("* as ".length) : rest.replaceAll(" as ", ": ");
  return [defaultName && `var ${defaultName} = ${module}.default;`, pattern && `var ${pattern} = ${module};`].join("");
}

function manifestOf(file: string): Manifest {
  const folder = packageOf(file)?.folder;
  const path = folder && join(folder, "package.json");
  return path && existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
}

function leaveOut(packages: readonly string[]): Plugin {
  const namespace = "left-out";
  return {
    name: namespace,
    setup(plugin) {
      if (packages.length === 0) return;
      plugin.onResolve({ filter: new RegExp(`^(${packages.join("|")})$`) }, ({ path }) => ({ path, namespace }));
      plugin.onLoad({ filter: /./, namespace }, () => ({ contents: "module.exports = {};" }));
    },
  };
}

function shareModules(shared: string[], packages: Record<string, string>): Plugin {
  const share = (id: string): { path: string; external: true } => {
    if (!shared.includes(id)) shared.push(id);
    return { path: SHARED_PREFIX + shared.indexOf(id), external: true };
  };
  return {
    name: "share-modules",
    setup(plugin) {
      plugin.onResolve({ filter: /^[^./]|\.node$/ }, async ({ path, pluginData, kind, importer, resolveDir }) => {
        if (pluginData) return undefined;
        if (isBuiltin(path)) return share(path);
        if (path === "locklab") return share(packagePath("dist", "lab", "define.js"));
        const from = { importer, resolveDir, pluginData: true };
        let found = await plugin.resolve(path, { ...from, kind });
        const mayBorrow =
          CLIENTS.includes(path) && (importer.startsWith(packagePath("locks")) || !importer.includes("node_modules"));
        for (const lender of mayBorrow ? [packagePath(), process.cwd()] : []) {
          if (found.errors.length === 0) break;
          from.resolveDir = lender;
          found = await plugin.resolve(path, { ...from, kind });
        }
        // Packages ask for optional ones that are not there, and only fail if they come to use them.
        if (found.errors.length > 0)
          return importer.includes("node_modules") && kind !== "import-statement"
            ? { path, external: true }
            : undefined;
        const { name, version } = manifestOf(found.path);
        if (name && version) packages[name] = version;
        if (found.path.endsWith(".node")) return share(found.path);
        if (!name || !(CLIENTS.includes(name) || SHARED_PACKAGES.test(name))) return undefined;
        return share((await plugin.resolve(path, { ...from, kind: "require-call" })).path || found.path);
      });
    },
  };
}

/** A module in a bundle has no place on disk, so those that ask for theirs are told. */
const locateModules: Plugin = {
  name: "locate-modules",
  setup(plugin) {
    plugin.onLoad({ filter: /\.[cm]?[jt]s$/ }, async ({ path }) => {
      const text = readFileSync(path, "utf8");
      const loader = LOADERS[extname(path)] ?? "js";
      // esbuild would read the map of every module. Only those that a finding leads to are needed.
      const source = loader === "js" ? text.replace(OWN_MAP, "") : text;
      if (!/__dirname|__filename|import\.meta/.test(source)) return source === text ? undefined : { contents: source };
      const meta = { dirname: dirname(path), filename: path, url: pathToFileURL(path).href };
      const places = { __dirname: meta.dirname, __filename: path, "import.meta": meta };
      const define = Object.fromEntries(Object.entries(places).map(([name, place]) => [name, JSON.stringify(place)]));
      const mapped = { define, sourcemap: "inline" } as const;
      if (loader === "js")
        return { contents: (await transform(source, { ...mapped, sourcefile: basename(path) })).code };
      // A build, unlike a transform, reads the nearest tsconfig.
      const built = await build({
        ...mapped,
        entryPoints: [path],
        outfile: `${path}.js`,
        write: false,
        target: "node20",
        logLevel: "silent",
      });
      return { contents: built.outputFiles[0]?.text ?? "" };
    });
  },
};
