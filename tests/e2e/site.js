// Serves dist/ from a sub-path and drives it in Chromium, as a user would.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { after, before, test } from "node:test";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").BrowserContext} BrowserContext */
/** @typedef {{ url: string, context: BrowserContext, freshPage: () => Promise<Page> }} Site */

/** @type {typeof import("playwright-core")} */
const { chromium } = createRequire(new URL("../../www/", import.meta.url))("playwright-core");

const SUB_PATH = "/some/path/";
const DIST = new URL("../../dist/", import.meta.url);
const TYPES = new Map([
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".css", "text/css"],
  [".wasm", "application/wasm"],
]);

const server = createServer(async (request, response) => {
  const name = request.url?.slice(SUB_PATH.length) || "index.html";
  const type = TYPES.get(extname(name));
  const body = await readFile(new URL(name, DIST)).catch(() => undefined);
  if (type && body && request.url?.startsWith(SUB_PATH)) {
    response.writeHead(200, { "content-type": type }).end(body);
  } else {
    response.writeHead(404).end();
  }
});

/** @type {import("playwright-core").Browser} */
let browser;
let url = "";

before(async () => {
  assert(process.env.CHROMIUM, "Set CHROMIUM to the browser's path, or run ./dev e2e");
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(undefined)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  url = `http://127.0.0.1:${port}${SUB_PATH}`;
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
});

after(async () => {
  await browser?.close();
  server.close();
});

/**
 * A test in a browser with empty storage. It fails on any console error or outside request.
 * @param {string} name
 * @param {(page: Page, site: Site) => Promise<void>} steps
 */
export function journey(name, steps) {
  test(name, async () => {
    /** @type {string[]} */
    const faults = [];
    const freshPage = async () => {
      const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
      context.on("weberror", (error) => faults.push(String(error.error())));
      context.on("console", (line) => line.type() === "error" && faults.push(line.text()));
      context.on("request", (request) => {
        const address = request.url();
        if (!address.startsWith(url) && !/^(blob|data):/.test(address)) faults.push(address);
      });
      return context.newPage();
    };
    try {
      const page = await freshPage();
      await steps(page, { url, context: page.context(), freshPage });
      assert.deepEqual(faults, []);
    } finally {
      await Promise.all(browser.contexts().map((context) => context.close()));
    }
  });
}

/** Waits until the result is that of the text. @param {Page} page */
export async function settled(page) {
  await page.locator('.results[aria-busy="false"]').waitFor();
}

/** @param {Page} page @param {string} address */
export async function visit(page, address) {
  await page.goto(address);
  await settled(page);
}

/** @param {Page} page @param {string} selector @param {string | RegExp} text */
export async function sees(page, selector, text) {
  await page.locator(selector, { hasText: text }).first().waitFor();
}

/** @param {Page} page @param {string} name */
export async function press(page, name) {
  await page.getByRole("button", { name, exact: true }).click();
}

/** @param {Page} page @param {string} pane */
export function editor(page, pane) {
  return page.getByRole("textbox", { name: pane });
}

/** Replaces a pane's text, as a paste would. @param {Page} page @param {string} pane @param {string} text */
export async function paste(page, pane, text) {
  await editor(page, pane).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** @param {Page} page @param {string} title */
export async function openExample(page, title) {
  await press(page, "Examples");
  await page.locator(".gallery .card").getByText(title, { exact: true }).click();
  await sees(page, ".summary h2", title);
}

/** @param {Page} page @param {string | Buffer} content */
export async function openFile(page, content) {
  const file = { name: "mine.yaml", mimeType: "application/yaml", buffer: Buffer.from(content) };
  await page.locator("input[type=file]").setInputFiles(file);
}

/** @param {string} name */
export function node(name) {
  const status = { allocatable: { cpu: "4", memory: "16Gi", pods: "110" } };
  const metadata = { name, labels: { "kubernetes.io/hostname": name } };
  return { apiVersion: "v1", kind: "Node", metadata, status };
}

/** @param {string} name */
export function pod(name, cpu = "1") {
  const containers = [{ name: "app", image: "busybox", resources: { requests: { cpu } } }];
  return { apiVersion: "v1", kind: "Pod", metadata: { name }, spec: { containers } };
}

/** @param {object[]} objects */
export function documents(objects) {
  return objects.map((object) => JSON.stringify(object)).join("\n---\n");
}
