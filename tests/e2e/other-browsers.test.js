// The main journeys in Firefox and WebKit. The other files test the details, in Chromium.

import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { SITE, serve } from "./launch.js";
import { BROWSERS, inBrowser, skipping } from "./other-browsers.js";
import { documents, dump, node, pod } from "./site.js";

const { Key, until } = createRequire(new URL("../../www/", import.meta.url))("selenium-webdriver");

const PATIENCE_MS = 60_000;

/** What a user does and sees, in terms that do not depend on the layout. */
function userOf(browser, folder) {
  const find = (locator) => browser.wait(until.elementLocated(locator), PATIENCE_MS);
  const holds = (script, ...values) =>
    browser.wait(
      () => browser.executeScript(script, ...values),
      PATIENCE_MS,
      `${script} ${values}`,
    );
  const isShown = `return document.querySelector('.results[aria-busy="false"]')
    ?.textContent.includes(arguments[0])`;
  return {
    holds,
    sees: (text) => holds(isShown, text),
    async press(text) {
      await (await find({ xpath: `//button[contains(., "${text}")]` })).click();
    },
    async type(pane, ...keys) {
      const editor = await find({ css: `[role=textbox][aria-label=${pane}]` });
      await browser.executeScript("arguments[0].focus()", editor);
      for (const key of keys) {
        const [held, actions] = [[key].flat().slice(0, -1), browser.actions()];
        for (const modifier of held) actions.keyDown(modifier);
        actions.sendKeys([key].flat().at(-1));
        for (const modifier of held) actions.keyUp(modifier);
        await actions.perform();
      }
    },
    async open(name, text) {
      await writeFile(join(folder, name), text);
      await (await find({ css: "input[type=file]" })).sendKeys(join(folder, name));
    },
  };
}

async function journeys(t, browser, user, { url, close }, { isPrivate }) {
  const visit = (address) => browser.get("about:blank").then(() => browser.get(address));
  const control = process.platform === "darwin" ? Key.META : Key.CONTROL;
  let link = "";

  await t.test("the tour opens with its result", async () => {
    await visit(url);
    await user.sees("web-1 on east-1");
  });

  await t.test("an edit changes the result, and is undone and redone", async () => {
    await user.type("Config", [control, "a"], Key.BACK_SPACE);
    await user.sees("on east-2");
    await user.type("Config", [control, "z"]);
    await user.sees("web-1 on east-1");
    await user.type("Config", [control, Key.SHIFT, "z"]);
    await user.sees("on east-2");
  });

  await t.test("Share makes a link", async () => {
    await user.press("Share");
    await user.holds("return location.hash.startsWith('#v1.')");
    link = await browser.getCurrentUrl();
  });

  await t.test("a file opens, and is there after a reload", async () => {
    await user.press("New");
    await user.holds("return !document.title.includes('tour') || !location.hash");
    await user.open("small.yaml", documents([node("lonely"), pod("mine")]));
    await user.sees("lonely");
    await browser.navigate().refresh();
    await user.sees("lonely");
  });

  await t.test("the link opens the edited tour", async () => {
    assert.notEqual(link, "");
    await visit(link);
    await user.sees("on east-2");
  });

  await t.test("a large dump opens, and is saved or said not to be", async () => {
    await visit(url);
    await user.sees("on east-2");
    await user.press("My work");
    await user.press("small.yaml");
    await user.sees("lonely");
    await user.press("New");
    await user.holds("return !document.body.innerText.includes('lonely')");
    await user.open("large.json", dump());
    await user.sees("300 nodes");
    if (isPrivate) return user.holds("return document.body.innerText.includes('open it again')");
    await user.press("My work");
    await user.holds("return document.querySelector('dialog[open]').innerText.includes('3 MB')");
    await browser.navigate().refresh();
    await user.sees("300 nodes");
  });

  await t.test("the page and the manual work offline", async () => {
    // WebDriver's refresh in Firefox is a hard one, which passes the service worker by.
    await visit(url);
    await user.holds("return navigator.serviceWorker.controller?.state === 'activated'");
    close();
    await visit(link);
    await user.sees("on east-2");
    await visit(`${url}manual/`);
    assert.equal(await browser.getTitle(), "Manual · schedlab");
  });
}

for (const kind of BROWSERS) {
  test(`the main journeys in ${kind.name}`, { skip: skipping(kind) }, async (t) => {
    assert(kind.isInstalled, `${kind.name} needs ${kind.needs}`);
    const [host, folder] = [await serve(SITE), await mkdtemp(join(tmpdir(), "schedlab-"))];
    t.after(host.close);
    t.after(() => rm(folder, { recursive: true }));
    await inBrowser(kind, (browser) => journeys(t, browser, userOf(browser, folder), host, kind));
  });
}
