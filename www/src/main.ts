// Starts the page, and hands it the glue that src/ui/glue.rs declares.

import startPage from "wasm-bindgen/page.js";
import pagePath from "wasm-bindgen/page_bg.wasm";
import enginePath from "wasm-bindgen/worker_bg.wasm";
import { Editor } from "./editor";
import { knowPlugins } from "./help";

// Compiled once and kept, so that replacing a worker is quick and needs no network.
const engine = fetch(new URL(enginePath, import.meta.url))
  .then((response) => response.arrayBuffer())
  .then((bytes) => WebAssembly.compile(bytes));

// A worker made from a blob inherits the page's Content-Security-Policy; one from a URL would not.
const workerUrl = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

function spawnWorker(): Worker {
  const worker = new Worker(workerUrl, { type: "module" });
  engine.then(
    (compiled) => worker.postMessage(compiled),
    () => worker.dispatchEvent(new Event("error")),
  );
  return worker;
}

function download(name: string, text: string): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function copy(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

Object.assign(globalThis, {
  schedlab: { Editor, spawnWorker, download, copy, knowPlugins, gallery: () => GALLERY },
});

const loading = document.getElementById("loading");
startPage({ module_or_path: new URL(pagePath, import.meta.url) }).then(
  () => loading?.remove(),
  (error) => loading?.replaceChildren(`schedlab could not start: ${error}`),
);
