// Trunk's last step: bundles the glue, the styles and the gallery with what wasm-bindgen wrote.
// Each of these is named by its content, so a new page never meets an old, cached engine.
// Then it adds the manual, and the service worker that keeps them all for use offline.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { readGallery } from "./gallery.js";
import { renderManual } from "./manual.js";

const site = process.env.TRUNK_STAGING_DIR;
if (!site) throw new Error("This is a Trunk hook: run ./dev build");

// Many hosts offer only gzip, which leaves the modules a third larger. Instructions are not
// aligned, hence pb=0.
const effort = process.env.TRUNK_PROFILE === "release" ? "preset=6e,pb=0,lc=4" : "preset=0";
const pack = ["--check=crc32", `--lzma2=${effort}`, "page_bg.wasm", "worker_bg.wasm"];
await promisify(execFile)("xz", pack, { cwd: site });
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
  loader: { ".xz": "file" },
  define: {
    WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text),
    GALLERY: JSON.stringify(await readGallery()),
  },
  outdir: site,
  metafile: true,
});

const hashedNames = Object.keys(page.metafile.outputs).map((path) => basename(path));
let html = await readFile(join(site, "index.html"), "utf8");
for (const hashed of hashedNames) {
  html = html.replace(`"${hashed.replace(/-\w+\./, ".")}"`, `"${hashed}"`);
}
// Otherwise the modules' downloads would wait for the script's.
const preloads = hashedNames
  .filter((name) => name.endsWith(".xz"))
  .map((name) => `<link rel="preload" href="${name}" as="fetch" crossorigin>`);
html = html.replace("</head>", `${preloads.join("")}</head>`);
await Promise.all(fromTrunk.map((name) => rm(join(site, name), { recursive: true })));

const manualStyle = await build({ ...shared, entryPoints: ["styles/manual.css"], write: false });
const manual = await renderManual(manualStyle.outputFiles[0].text);
for (const [path, content] of manual) {
  await mkdir(dirname(join(site, path)), { recursive: true });
  await writeFile(join(site, path), content);
}

const version = sha256(html, ...hashedNames, ...manual.values()).toString("hex", 0, 8);
await writeFile(join(site, "index.html"), html.replace('"VERSION"', `"${version}"`));

const hashedFiles = hashedNames.map(async (path) => {
  const hash = sha256(await readFile(join(site, path)));
  return { path, integrity: `sha256-${hash.toString("base64")}` };
});
const otherFiles = ["index.html", ...manual.keys()].map((path) => ({ path }));
await build({
  ...shared,
  entryPoints: ["service-worker/main.ts"],
  format: "iife",
  define: {
    VERSION: JSON.stringify(version),
    FILES: JSON.stringify([...(await Promise.all(hashedFiles)), ...otherFiles]),
  },
  outfile: join(site, "service-worker.js"),
});

/** @param {(string | Buffer)[]} parts */
function sha256(...parts) {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest();
}
