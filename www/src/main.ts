// Starts the page, and hands it the glue that src/ui/glue.rs declares.

import startPage from "wasm-bindgen/page.js";
import { Editor } from "./editor";
import { setKnownPlugins } from "./help";
import { pageModule, spawnWorker } from "./modules";
import { storage } from "./storage";

/** The engine reads a dump by byte ranges of UTF-8, and PowerShell's `>` writes UTF-16. */
async function inUtf8(file: File): Promise<File> {
  const [first] = new Uint8Array(await file.slice(0, 1).arrayBuffer());
  const encoding = first === 0xfe ? "utf-16be" : first === 0xff && "utf-16le";
  if (!encoding) return file;
  const text = file.stream().pipeThrough(new TextDecoderStream(encoding, { fatal: true }));
  const blob = await new Response(text.pipeThrough(new TextEncoderStream())).blob();
  return new File([blob], file.name);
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
  schedlab: {
    Editor,
    spawnWorker,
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
