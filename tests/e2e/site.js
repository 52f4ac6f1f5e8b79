// Serves dist/, or the folder in SITE, from a sub-path and drives it in Chromium, as a user would.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { launch, SITE, serve } from "./launch.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").BrowserContext} BrowserContext */
/** @typedef {{ url: string, context: BrowserContext, freshPage: () => Promise<Page> }} Site */

/** Links and saved work as the first release made them. */
export const released = JSON.parse(
  await readFile(new URL("released-formats.json", import.meta.url), "utf8"),
).cases;

/** @type {Awaited<ReturnType<typeof serve>>} */
let server;
/** @type {import("playwright-core").Browser} */
let browser;

after(async () => {
  await browser?.close();
  server?.close();
});

/**
 * A test in a browser with empty storage. It fails on any console error or outside request.
 * @param {string} name
 * @param {(page: Page, site: Site) => Promise<void>} steps
 */
export function journey(name, steps) {
  test(name, async () => {
    server ??= await serve(SITE);
    browser ??= await launch();
    const { url } = server;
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

/** The views' tabs, by their names in links. */
export const VIEWS = {
  triage: "What is Pending?",
  nodes: "Why this node?",
  calls: "What was called?",
  profile: "What does the config enable?",
  cluster: "How full is it?",
  devices: "Who has the devices?",
  compare: "What if…?",
  maintenance: "Is it safe to drain?",
  capacity: "How many nodes?",
  timeline: "What happened when?",
  describe: "What would kubectl say?",
};

/** @param {Page} page @param {keyof typeof VIEWS} view */
export async function show(page, view) {
  await press(page, VIEWS[view]);
}

/** Opens a picker, and takes the first match. @param {Page} page @param {string} label @param {string} words */
export async function pick(page, label, words) {
  await page.locator(`.picker > [data-key="${label}"]`).click();
  await page.locator(".menu input").fill(words);
  await page.keyboard.press("Enter");
}

/** A column of the call order, without its slanted label. @param {Page} page @param {string | RegExp} name */
export function column(page, name) {
  return page.getByRole("button", { name }).locator(".backdrop");
}

/** @param {Page} page */
export function clipboard(page) {
  return page.evaluate(() => navigator.clipboard.readText());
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
export async function openFile(page, content, name = "mine.yaml") {
  const file = { name, mimeType: "application/yaml", buffer: Buffer.from(content) };
  await page.locator("input[type=file]").setInputFiles(file);
}

/** All the text in the editors, which draw only the lines in view. @param {Page} page */
export async function downloaded(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  return readFile(await download.path(), "utf8");
}

/** What axe-core finds, of any impact, in either theme. @param {Page} page */
export async function axeFindings(page) {
  const axe = new URL("../../www/node_modules/axe-core/axe.min.js", import.meta.url);
  await page.evaluate(await readFile(axe, "utf8"));
  const findings = [];
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations } = await page.evaluate("axe.run({resultTypes: ['violations']})");
    findings.push(...violations.map(({ id, nodes }) => `${colorScheme}: ${id} ${nodes[0].html}`));
  }
  return findings;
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

/** About 3 MB, as kubectl prints it. @param {object[]} more */
export function dump(...more) {
  const nodes = Array.from({ length: 300 }, (_, n) => node(`node-${n}`));
  const running = Array.from({ length: 600 }, (_, n) => {
    const { spec, ...rest } = pod(`old-${n}`);
    const env = [{ name: "BULK", value: "x".repeat(4000) }];
    return {
      ...rest,
      spec: { nodeName: `node-${n % 300}`, containers: [{ ...spec.containers[0], env }] },
    };
  });
  const items = [...nodes, ...running, pod("wide", "3"), pod("small"), ...more];
  return JSON.stringify({ apiVersion: "v1", items, kind: "List" }, null, 4);
}
