/** Each is loaded only when a file needs it. */
export const READERS = {
  jsonl: async () => (await import("./lines.js")).readLines,
  csv: async () => (await import("./csv.js")).readCsv,
  edn: async () => (await import("./jepsen.js")).readJepsen,
};
