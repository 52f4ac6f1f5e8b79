// A server for the built site and a Chromium to visit it, for the tests and the benchmarks.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

/** @type {typeof import("playwright-core")} */
const { chromium } = createRequire(new URL("../../www/", import.meta.url))("playwright-core");

/** The built site: dist/, or the folder in SITE. */
export const SITE = process.env.SITE ?? fileURLToPath(new URL("../../dist/", import.meta.url));

const SUB_PATH = "/some/path/";
const TYPES = new Map([
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".css", "text/css"],
  [".svg", "image/svg+xml"],
  [".png", "image/png"],
  [".xz", "application/x-xz"],
]);

/** Serves a folder from a sub-path, on loopback. @param {string} folder */
export async function serve(folder, { gzip = false } = {}) {
  /** @type {Map<string, Buffer>} */
  const packed = new Map();
  const server = createServer(async (request, response) => {
    // Parsing resolves any "..", so that the name stays inside the folder.
    const { pathname } = new URL(request.url ?? "", "http://127.0.0.1");
    const name = pathname.replace(/\/$/, "/index.html").slice(SUB_PATH.length);
    const type = TYPES.get(extname(name));
    const body = await readFile(join(folder, name)).catch(() => undefined);
    if (!type || !body || !pathname.startsWith(SUB_PATH)) {
      response.writeHead(404).end();
    } else if (gzip) {
      packed.set(name, packed.get(name) ?? gzipSync(body, { level: 9 }));
      response.writeHead(200, { "content-type": type, "content-encoding": "gzip" });
      response.end(packed.get(name));
    } else {
      response.writeHead(200, { "content-type": type }).end(body);
    }
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(undefined)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${port}${SUB_PATH}`, close };
}

export function launch() {
  assert(process.env.CHROMIUM, "Set CHROMIUM to the browser's path, or run this through ./dev");
  return chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
}
