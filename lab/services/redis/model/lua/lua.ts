import type { Reply } from "../../resp.js";
import { loadDigest } from "../digest.js";
import { Refusal, Unsupported } from "../refusal.js";
import type { LibrarySource, RegisteredFunction } from "./function-library.js";
import { Interpreter, MAX_CACHED_SCRIPTS } from "./interpreter.js";
import { parseScript, type Script } from "./script.js";
import { compileLuaBinary, isTrap, type WasmModule } from "./wasm.js";

/** Lua 5.1 as Redis embeds it. Every server of a process shares one: what it keeps for one, no other can reach. */
export class Lua {
  private interpreter: Interpreter;
  private readonly scripts = new Map<string, Script>();

  constructor(private readonly module: WasmModule) {
    this.interpreter = new Interpreter(module);
  }

  /** Throws the refusal for a bad shebang or a syntax error. */
  compile(source: string): Script {
    let script = this.scripts.get(source);
    if (script === undefined) {
      script = parseScript(source);
      this.interpreter.compile(script);
      if (this.scripts.size >= MAX_CACHED_SCRIPTS) this.scripts.clear();
      this.scripts.set(source, script);
    }
    return script;
  }

  run(...args: Parameters<Interpreter["run"]>): Reply {
    return this.guarded(() => this.interpreter.run(...args));
  }

  /** Runs a library's code to see what it registers, or throws the refusal for its error. */
  functionsOf(source: LibrarySource): RegisteredFunction[] {
    const outcome = this.guarded(() => this.interpreter.functionsOf(source));
    if (outcome instanceof Refusal) throw outcome;
    return outcome;
  }

  call(...args: Parameters<Interpreter["call"]>): Reply {
    return this.guarded(() => this.interpreter.call(...args));
  }

  private guarded<T>(run: () => T): T {
    try {
      return run();
    } catch (thrown) {
      this.interpreter = new Interpreter(this.module);
      throw isTrap(thrown) || thrown instanceof RangeError
        ? new Unsupported("a script that recurses this deeply")
        : thrown;
    }
  }
}

/** Call it once per process. It loads all the WebAssembly of the model, which is synchronous from then on. */
export async function loadLua(): Promise<Lua> {
  const [module] = await Promise.all([compileLuaBinary(), loadDigest()]);
  return new Lua(module);
}
