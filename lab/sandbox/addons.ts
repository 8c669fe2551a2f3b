import { basename } from "node:path";

/** The last native addon that each lock file loaded. A process loads one only once, however often the file is imported. */
const addons = new Map<string | undefined, string>();
let loading = false;

export const isLoadingAddon = (): boolean => loading;

export function noteAddons(lockFile: () => string | undefined): void {
  const { dlopen } = process;
  process.dlopen = (...args) => {
    addons.set(lockFile(), basename(args[1]));
    loading = true;
    try {
      dlopen(...args);
    } finally {
      loading = false;
    }
  };
}

export const ADDON_WAY_OUT =
  "A client in a native addon connects by itself, where the lab cannot guard it: run such a lock as a program, with --exec.";

/** To follow the message of a lock that could not connect. */
export function addonHint(lockFile: string | undefined): string {
  const addon = addons.get(lockFile);
  return addon ? ` It loads the addon ${addon}. ${ADDON_WAY_OUT}` : "";
}
