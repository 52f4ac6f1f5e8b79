// Firefox and WebKit, through WebDriver: Playwright drives only its own builds of them.
// Run by itself, this names the ones that the tests skip.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const require = createRequire(new URL("../../www/", import.meta.url));
const { WebDriver } = require("selenium-webdriver");
const { Executor, HttpClient } = require("selenium-webdriver/http");
const { DriverService } = require("selenium-webdriver/remote");
const { findFreePort } = require("selenium-webdriver/net/portprober");

/** @param {string} program */
const has = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;

export const BROWSERS = [
  {
    name: "Firefox",
    isInstalled: has("geckodriver") && (has("firefox-esr") || has("firefox")),
    needs: "firefox-esr and geckodriver",
    driver: "geckodriver",
    capabilities: {
      "moz:firefoxOptions": { args: ["-headless"], prefs: { "network.dns.disabled": true } },
    },
  },
  {
    name: "WebKit",
    isInstalled: has("WebKitWebDriver") && has("Xvfb"),
    needs: "webkit2gtk-driver and xvfb",
    driver: "WebKitWebDriver",
    needsDisplay: true,
    // Its driver opens only private windows, which store no files.
    isPrivate: true,
    capabilities: {},
  },
];

/** Why the browser is skipped, or false. With ALL_BROWSERS set none is, and a missing one fails. */
export function skipping({ name, isInstalled, needs }) {
  return !isInstalled && !process.env.ALL_BROWSERS && `${name} was not tested: it needs ${needs}`;
}

async function startDisplay() {
  const server = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1280x900x24"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [number] = await once(server.stdout, "data", { signal: AbortSignal.timeout(60_000) });
  return { name: `:${String(number).trim()}`, stop: () => server.kill() };
}

/** Runs `steps` in the browser, with empty storage. */
export async function inBrowser({ driver, needsDisplay, capabilities }, steps) {
  const display = needsDisplay ? await startDisplay() : undefined;
  const port = await findFreePort();
  const service = new DriverService(driver, {
    port,
    loopback: true,
    args: ["--host=127.0.0.1", `--port=${port}`],
    env: { ...process.env, DISPLAY: display?.name },
  });
  try {
    const executor = new Executor(new HttpClient(await service.start()));
    const browser = await WebDriver.createSession(executor, capabilities);
    await steps(browser).finally(() => browser.quit());
  } finally {
    await service.kill();
    display?.stop();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const reason of BROWSERS.map(skipping).filter(Boolean)) console.warn(reason);
}
