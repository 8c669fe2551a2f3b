// Bundles what runs in a browser: the HTML report's script and style, so that writing a report only fills a template,
// and the workshop's page.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const forBrowsers = {
  bundle: true,
  minify: true,
  target: ["chrome111", "firefox115", "safari16.4"],
  tsconfig: "reports/html/app/tsconfig.json",
};

const folder = "dist/reports/html";
const { outputFiles } = await build({
  ...forBrowsers,
  entryPoints: ["reports/html/app/main.tsx", "reports/html/app/main.css"],
  outdir: folder,
  write: false,
});
const output = (extension) => outputFiles.find(({ path }) => path.endsWith(extension)).text;
mkdirSync(folder, { recursive: true });
writeFileSync(`${folder}/bundle.json`, JSON.stringify({ script: output(".js"), style: output(".css") }));

const hints = readdirSync("workshop/exercises/hints").map((name) => [
  `hints/${name}`,
  readFileSync(`workshop/exercises/hints/${name}`, "utf8"),
]);
await build({
  ...forBrowsers,
  define: { HINT_FILES: JSON.stringify(Object.fromEntries(hints)) },
  entryPoints: ["index.html", "main.tsx", "main.css"].map((file) => `workshop/page/${file}`),
  outdir: "dist/workshop/page",
  loader: { ".html": "copy" },
});
