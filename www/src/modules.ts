// The site's two WebAssembly modules, which are fetched side by side: the page and the engine.

import pagePath from "wasm-bindgen/page_bg.wasm.xz";
import enginePath from "wasm-bindgen/worker_bg.wasm.xz";
import { XzReadableStream } from "xz-decompress";

/** Unpacks and compiles a module as it arrives. */
async function compile(path: string): Promise<WebAssembly.Module> {
  const { ok, status, body } = await fetch(new URL(path, import.meta.url));
  if (!ok || !body) throw new Error(`the host answered ${status} for ${path}`);
  const headers = { "content-type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(new XzReadableStream(body), { headers }));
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
