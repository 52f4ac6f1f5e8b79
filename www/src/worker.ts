// Starts the engine. The first message is its compiled module; src/ui/worker takes the rest.

import startEngine from "wasm-bindgen/worker.js";

addEventListener(
  "message",
  // A rejected promise would not reach the page as an error event.
  ({ data }) => startEngine({ module_or_path: data }).catch(reportError),
  { once: true },
);
