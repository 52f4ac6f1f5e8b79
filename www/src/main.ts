// Starts the page, and hands it the glue that src/ui/glue.rs declares.

import startPage from "wasm-bindgen/page.js";
import { Editor } from "./editor";
import { filesOf, inUtf8, save } from "./files";
import { keepFocus } from "./focus";
import { setKnownPlugins } from "./help";
import { downloads, pageModule, spawnWorker } from "./modules";
import { keepForOffline } from "./offline";
import { drawPicture, exportPicture, listenToPictures, watchWidth } from "./pictures";
import { storage } from "./storage";

function download(name: string, text: string): void {
  save(name, new Blob([text], { type: "application/yaml" }));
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
    drawPicture,
    exportPicture,
    watchWidth,
    copy,
    setKnownPlugins,
    storage,
    gallery: () => GALLERY,
  },
});

listenToPictures();
keepFocus();

const loading = document.getElementById("loading");
pageModule
  .then((module) => startPage({ module_or_path: module }))
  .then(
    () => loading?.remove(),
    (error) => loading?.replaceChildren(`schedlab could not start: ${error}`),
  );
downloads.then(keepForOffline);
