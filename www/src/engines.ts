// The two builds of the engine. The page's own module holds a compact one. The full one, which is
// faster and runs CEL, is fetched when a scenario first needs it.

import pagePath from "wasm-bindgen/page_bg.wasm";
import fullPath from "wasm-bindgen/worker_bg.wasm";

interface Build {
  module: Promise<WebAssembly.Module>;
  script: string;
}

/** Streaming lets the browser cache the compiled code, but not every server names the type. */
async function compile(response: Response): Promise<WebAssembly.Module> {
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

function load(path: string, source: string): Build {
  return {
    // Compiled once and kept, so that replacing a worker is quick and needs no network.
    module: fetch(new URL(path, import.meta.url)).then(compile),
    // A worker made from a blob inherits the page's Content-Security-Policy; one from a URL would not.
    script: URL.createObjectURL(new Blob([source], { type: "text/javascript" })),
  };
}

export const compact = load(pagePath, WORKER_SOURCES.page);
let full: Build | undefined;

export function spawnWorker(isFull: boolean): Worker {
  if (isFull) full ??= load(fullPath, WORKER_SOURCES.worker);
  const { module, script } = (isFull && full) || compact;
  const worker = new Worker(script, { type: "module" });
  module.then(
    (compiled) => worker.postMessage(compiled),
    () => {
      full = undefined;
      worker.dispatchEvent(new Event("error"));
    },
  );
  return worker;
}
