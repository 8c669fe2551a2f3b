// Prints the path of all that can be reached from the globals and the built-in modules, the shortest first.
const { builtinModules } = require("node:module");

const DEPTH = 4;
/** These lead to the process's own data, and not to Node's interface. */
const SKIPPED =
  /^(_.*|constructor|name|length|env|config|versions|constants|mainModule|stdin|stdout|stderr|globalAgent|[A-Z_\d]+)$/;

function attempt(get) {
  try {
    const value = get();
    if (value instanceof Promise) value.catch(() => {});
    return value;
  } catch {}
}

const modules = builtinModules.filter((name) => !/^(_|sys$|constants$|node:test)/.test(name));
const queue = [["", globalThis, 0], ...modules.map((name) => [`${name}.`, attempt(() => require(name)), 0])];
const seen = new Set();
const paths = [];
for (const [prefix, holder, depth] of queue) {
  if (Object(holder) !== holder || seen.has(holder) || depth > DEPTH) continue;
  seen.add(holder);
  for (const name of Object.getOwnPropertyNames(holder)) {
    if (SKIPPED.test(name)) continue;
    paths.push(prefix + name);
    queue.push([`${prefix}${name}.`, attempt(() => holder[name]), depth + 1]);
  }
}
console.log(JSON.stringify(paths));
