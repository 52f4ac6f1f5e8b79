// The site's two WebAssembly modules, which are fetched side by side: the page and the engine.

import pagePath from "wasm-bindgen/page_bg.wasm";
import enginePath from "wasm-bindgen/worker_bg.wasm";

/** Streaming lets the browser cache the compiled code, but not every server names the type. */
async function compile(path: string): Promise<WebAssembly.Module> {
  const response = await fetch(new URL(path, import.meta.url));
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

export const pageModule = compile(pagePath);
/** Kept, so that replacing a worker is quick and needs no network. */
let engineModule: Promise<WebAssembly.Module> | undefined = compile(enginePath);
/** Settles when the first downloads have ended, well or not. */
export const downloads = Promise.allSettled([pageModule, engineModule]);

// A worker made from a blob inherits the page's Content-Security-Policy; one from a URL would not.
const workerScript = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

export function spawnWorker(): Worker {
  const worker = new Worker(workerScript, { type: "module" });
  engineModule ??= compile(enginePath);
  engineModule.then(
    (compiled) => worker.postMessage(compiled),
    () => {
      // The next worker tries the download again.
      engineModule = undefined;
      worker.dispatchEvent(new Event("error"));
    },
  );
  return worker;
}
