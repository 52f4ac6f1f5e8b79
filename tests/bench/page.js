// Times the page in Chromium for speed.py and scale.py, and prints a line of JSON for each run.
//
//   node page.js open SITE FILE TIMES   opens the file, each time in a new browser
//   node page.js reopen SITE FILE TIMES opens the file again and again in one browser
//   node page.js edit SITE FILE TIMES   pastes the file as the cluster, then edits the config
//   node page.js wait SITE FILE TIMES   opens the file, waits for triage, then edits the config
//   node page.js visit SITE MBITS TIMES visits with an empty cache, at so many Mbit/s

import { readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { launch, serve } from "../e2e/launch.js";

/** @typedef {import("playwright-core").Browser} Browser */
/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{ seconds: number, engine_seconds: number, verdict: string }} Result */

const PATIENCE_MS = 20 * 60_000;
// It ends in the weight, so that the end of the text is the digit to replace.
const CONFIG = `apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    score:
      enabled:
      - name: NodeResourcesFit
        weight: 1`;
const CONFIG_FILE = { name: "config.yaml", mimeType: "text/yaml", buffer: Buffer.from(CONFIG) };
const WHOLE_ANSWER = ".answer:not(:has(.working)) .cause";
const FIRST_RESULT = '.results[aria-busy="false"] .summary .verdict';

/**
 * Runs in the page, on its own clock: from the next `trigger` event until a new result is painted.
 * @param {{ trigger: string, newVerdict: boolean, patience: number }} options
 */
function watch({ trigger, newVerdict, patience }) {
  const text = (/** @type {string} */ selector) => document.querySelector(selector)?.textContent;
  const before = text(".summary .verdict");
  let start = Number.NaN;
  let wasBusy = false;
  const started = (/** @type {Event} */ event) => {
    start = event.timeStamp;
  };
  addEventListener(trigger, started, { capture: true, once: true });
  /** @type {Promise<Result>} */
  const result = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("no result in time")), patience);
    const observer = new MutationObserver(() => {
      const results = document.querySelector(".results");
      const busy = results?.getAttribute("aria-busy") !== "false";
      wasBusy ||= busy;
      const refusal =
        text(".banner.bad, .banner.warn") ?? (wasBusy && !busy && text(".problems .bad"));
      // A private window has little storage, and the file opens all the same.
      if (refusal && !refusal.includes("no room to keep")) reject(new Error(refusal));
      const verdict = text(".summary .verdict");
      if (busy || !wasBusy || !verdict || (newVerdict && verdict === before)) return;
      observer.disconnect();
      const finish = () => {
        const engine = results.getAttribute("data-engine-ms");
        const seconds = (performance.now() - start) / 1000;
        resolve({ seconds, engine_seconds: Number(engine ?? Number.NaN) / 1000, verdict });
      };
      // A task queued from a frame's callback runs once that frame is painted.
      requestAnimationFrame(() => setTimeout(finish));
    });
    const all = { subtree: true, childList: true, characterData: true };
    observer.observe(document.body, { ...all, attributeFilter: ["aria-busy"] });
  });
  return { result };
}

/** @param {Page} page @param {"change" | "paste" | "keydown"} trigger @param {() => Promise<unknown>} act */
async function timed(page, trigger, act, newVerdict = trigger !== "keydown") {
  const options = { trigger, newVerdict, patience: PATIENCE_MS };
  const watcher = await page.evaluateHandle(watch, options);
  await act();
  return watcher.evaluate(({ result }) => result);
}

/** The high-water mark of the tab's process, which the worker shares. @param {Browser} browser */
async function peakBytes(browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const renderers = processInfo.filter(({ type }) => type === "renderer");
  const statuses = await Promise.all(renderers.map(({ id }) => readFile(`/proc/${id}/status`)));
  return (
    1024 * Math.max(...statuses.map((status) => Number(/VmHWM:\s*(\d+)/.exec(`${status}`)?.[1])))
  );
}

/** @param {string} url @param {(page: Page, report: (result: Result) => Promise<void>) => Promise<void>} steps */
async function inNewBrowser(url, steps) {
  const browser = await launch();
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(url);
    await page.locator(FIRST_RESULT).waitFor();
    await steps(page, async (result) => {
      console.log(JSON.stringify({ ...result, peak_bytes: await peakBytes(browser) }));
    });
  } finally {
    await browser.close();
  }
}

/** @param {Page} page @param {Parameters<Page["setInputFiles"]>[1]} file */
function openFile(page, file, isNew = true) {
  return timed(page, "change", () => page.locator("input[type=file]").setInputFiles(file), isNew);
}

/** @param {string} url @param {string} file @param {number} times */
async function open(url, file, times) {
  for (let run = 0; run < times; run++) {
    await inNewBrowser(url, async (page, report) => report(await openFile(page, file)));
  }
}

/** @param {string} url @param {string} file @param {number} times */
async function reopen(url, file, times) {
  await inNewBrowser(url, async (page, report) => {
    for (let run = 0; run < times; run++) {
      await report(await openFile(page, file, run === 0));
      // The browser optimises the engine in the background, on the same cores.
      await page.waitForTimeout(1000);
    }
  });
}

/** @param {string} url @param {string} file @param {number} times */
async function edit(url, file, times) {
  const cluster = await readFile(file, "utf8");
  await inNewBrowser(url, async (page, report) => {
    await openFile(page, CONFIG_FILE);
    await page.context().grantPermissions(["clipboard-write"]);
    await page.evaluate((text) => navigator.clipboard.writeText(text), cluster);
    const editor = page.getByRole("textbox", { name: "Cluster" });
    await timed(page, "paste", () => editor.press("ControlOrMeta+v"));
    await retypeWeight(page, times, report);
  });
}

/** @param {Page} page @param {number} times @param {(result: Result) => Promise<void>} report */
async function retypeWeight(page, times, report, settle = async () => 0) {
  await page.getByRole("textbox", { name: "Config" }).getByText("weight").click();
  for (let run = 0; run < times; run++) {
    await page.keyboard.press("End");
    await page.keyboard.press("Shift+ArrowLeft");
    await report(await timed(page, "keydown", () => page.keyboard.press(`${2 + (run % 8)}`)));
    await settle();
  }
}

/** The page's clock once the selector first has a match. @param {Page} page @param {string} selector */
async function timeOf(page, selector) {
  const look = (/** @type {string} */ it) => document.querySelector(it) && performance.now();
  return Number(await (await page.waitForFunction(look, selector)).jsonValue()) / 1000;
}

/** @param {string} url @param {string} file @param {number} times */
async function wait(url, file, times) {
  const config = join(dirname(file), CONFIG_FILE.name);
  await writeFile(config, CONFIG);
  await inNewBrowser(url, async (page, report) => {
    const opened = await openFile(page, [file, config]);
    const loaded = await timeOf(page, FIRST_RESULT);
    const firstFixes = await timeOf(page, ".cause .fixes");
    const whole = await timeOf(page, WHOLE_ANSWER);
    await report(opened);
    await report({ ...opened, seconds: firstFixes - loaded });
    await report({ ...opened, seconds: whole - loaded });
    await retypeWeight(page, times, report, () => timeOf(page, WHOLE_ANSWER));
  });
}

/** @param {string} url @param {string} megabits @param {number} times */
async function visit(url, megabits, times) {
  // The first visit has the server compress the files.
  for (let run = -1; run < times; run++) {
    const browser = await launch();
    try {
      const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
      const throughput = (Number(megabits) * 1e6) / 8;
      const line = { latency: 20, downloadThroughput: throughput, uploadThroughput: throughput };
      const session = await page.context().newCDPSession(page);
      await session.send("Network.enable");
      await session.send("Network.emulateNetworkConditions", { offline: false, ...line });
      // The browser is still starting, on the same cores.
      await page.waitForTimeout(2000);
      await page.goto(url, { waitUntil: "commit" });
      const seconds = await timeOf(page, FIRST_RESULT);
      const verdict = await page.locator(FIRST_RESULT).textContent();
      const result = { seconds, engine_seconds: 0, verdict, peak_bytes: await peakBytes(browser) };
      if (run >= 0) console.log(JSON.stringify(result));
    } finally {
      await browser.close();
    }
  }
}

const [name, site, file, times] = process.argv.slice(2);
const action = { open, reopen, edit, wait, visit }[name];
if (!action || !times) throw new Error("Usage: node page.js ACTION SITE FILE TIMES");
const server = await serve(site, { gzip: action === visit });
try {
  await action(server.url, file, Number(times));
} finally {
  server.close();
}
