// Trunk's last step: bundles the glue, the styles and the gallery with what wasm-bindgen wrote.
// Every file is named by its content, so a new page never meets an old, cached engine.

import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { readGallery } from "./gallery.js";

const site = process.env.TRUNK_STAGING_DIR;
if (!site) throw new Error("This is a Trunk hook: run ./dev build");
const fromTrunk = (await readdir(site)).filter((name) => name !== "index.html");

/** @type {import("esbuild").BuildOptions} */
const shared = {
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  alias: { "wasm-bindgen": site },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
};

const worker = await build({ ...shared, entryPoints: ["src/worker.ts"], write: false });

const page = await build({
  ...shared,
  entryPoints: ["src/main.ts", "styles/style.css"],
  entryNames: "[name]-[hash]",
  loader: { ".wasm": "file" },
  define: {
    WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text),
    GALLERY: JSON.stringify(await readGallery()),
  },
  outdir: site,
  metafile: true,
});

let html = await readFile(join(site, "index.html"), "utf8");
for (const path of Object.keys(page.metafile.outputs)) {
  const hashed = basename(path);
  html = html.replace(`"${hashed.replace(/-\w+\./, ".")}"`, `"${hashed}"`);
}
await writeFile(join(site, "index.html"), html);
await Promise.all(fromTrunk.map((name) => rm(join(site, name), { recursive: true })));
