// What bundle.js supplies.

declare const WORKER_SOURCE: string;
declare const GALLERY: unknown;

declare module "wasm-bindgen/*.js" {
  export default function start(options: {
    module_or_path: URL | WebAssembly.Module;
  }): Promise<unknown>;
}

declare module "wasm-bindgen/*.wasm.xz" {
  const path: string;
  export default path;
}
