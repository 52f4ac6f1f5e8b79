// Starts the page, and hands it the glue that src/ui/glue.rs declares.

import startPage from "wasm-bindgen/page.js";
import { Editor } from "./editor";
import { filesOf, inUtf8 } from "./files";
import { setKnownPlugins } from "./help";
import { pageModule, spawnWorker } from "./modules";
import { storage } from "./storage";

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
  schedlab: {
    Editor,
    spawnWorker,
    filesOf,
    inUtf8,
    download,
    copy,
    setKnownPlugins,
    storage,
    gallery: () => GALLERY,
  },
});

const loading = document.getElementById("loading");
pageModule
  .then((module) => startPage({ module_or_path: module }))
  .then(
    () => loading?.remove(),
    (error) => loading?.replaceChildren(`schedlab could not start: ${error}`),
  );
