import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
import { BUNDLE_PARAMETERS, type Bundle, SHARED_PREFIX } from "./bundle.js";

type Namespace = Record<string, unknown>;

/** What `import` would give for a module that was loaded by `require`. */
function namespaceOf(module: Namespace): Namespace {
  const namespace: Namespace = Object.create(module);
  // Own and enumerable, for code that copies or spreads a namespace.
  for (const name of Object.keys(module)) {
    Object.defineProperty(namespace, name, { get: () => module[name], enumerable: true, configurable: true });
  }
  if (!module.__esModule || !("default" in module)) {
    Object.defineProperty(namespace, "default", { value: module, enumerable: true });
  }
  return namespace;
}

const OVERLAY: ProxyHandler<object> = {
  get: (own, name) => Reflect.get(Object.hasOwn(own, name) ? own : globalThis, name),
  has: (own, name) => name in own || name in globalThis,
};

/** Code keeps singletons on `globalThis`, where another client or a later trial must not find them. */
const ownGlobals = (): object => new Proxy({}, OVERLAY);

/**
 * Loads the shared modules and compiles the rest once. Each call of the result runs the bundle's modules afresh,
 * and gives its default export. `onReach` hears of each probe the first time that it runs.
 */
export function compileBundle(
  { file, code, shared }: Bundle,
  onReach?: (probe: number) => void,
): () => Promise<unknown> {
  const require = createRequire(file);
  const modules: Namespace[] = shared.map((id) => require(id));
  const namespaces = modules.map(namespaceOf);
  const run = compileFunction(`return (async () => {\n${code}\n})();`, BUNDLE_PARAMETERS, {
    filename: file,
    lineOffset: -1,
  });
  const reached: boolean[] = [];
  const reach = (probe: number): void => {
    if (reached[probe]) return;
    reached[probe] = true;
    onReach?.(probe);
  };
  const requireShared = Object.assign(
    (id: string): unknown =>
      id.startsWith(SHARED_PREFIX) ? modules[Number(id.slice(SHARED_PREFIX.length))] : require(id),
    require,
  );
  const importShared = (index: number): Namespace | undefined => namespaces[index];
  return async () => {
    let loaded: Namespace = {};
    const keep = (namespace: Namespace): void => {
      loaded = namespace;
    };
    const globals = ownGlobals();
    await run(requireShared, importShared, keep, globals, globals, reach);
    // CommonJS compiled from ESM has its default export one level further down.
    const exported = loaded.default as Namespace | undefined;
    return exported?.__esModule ? exported.default : exported;
  };
}
