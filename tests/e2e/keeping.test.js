// Links and saved work: nothing that was shared or typed is lost.

import assert from "node:assert/strict";
import {
  editor,
  journey,
  openExample,
  paste,
  press,
  released,
  sees,
  settled,
  visit,
} from "./site.js";

const [first] = released;

/** @param {import("./site.js").Page} page @param {string} text */
const holds = (page, text) => sees(page, '[data-pane="Config"] .cm-line', text);

/** The config of each piece of saved work, newest first. @param {import("./site.js").Page} page */
async function savedConfigs(page) {
  const configs = [];
  await press(page, "My work");
  for (let n = 0; n < (await page.locator(".drafts .card").count()); n++) {
    await page.locator(".drafts .card").nth(n).click();
    configs.push(await editor(page, "Config").innerText());
    await press(page, "My work");
  }
  return configs;
}

journey("a shared link restores the text and the view", async (page, { url, freshPage }) => {
  await visit(page, url);
  await paste(page, "Config", "# shared");
  await page.locator(".pod", { hasText: "analytics" }).click();
  await press(page, "Calls");
  await press(page, "Share");
  await sees(page, ".banner", /link/i);

  const other = await freshPage();
  await visit(other, page.url());
  await holds(other, "# shared");
  await sees(other, '.tab[aria-pressed="true"]', "Calls");
  await sees(other, '.pod[aria-pressed="true"]', "analytics");
});

journey("a link that is cut off says so", async (page, { url }) => {
  await visit(page, `${url}#${first.fragment.slice(0, -20)}`);
  await sees(page, ".banner", "cut off or damaged");
});

journey("work survives a reload, an example and a link", async (page, { url }) => {
  await visit(page, url);
  await paste(page, "Config", "# mine");
  await page.reload();
  await holds(page, "# mine");
  await openExample(page, "The order of a sidecar matters");
  await page.goto(`${url}#${first.fragment}`);
  await sees(page, ".pod", "old-pod");
  await paste(page, "Config", "# on top of the link");
  await page.waitForURL(url);
  await page.reload();
  await holds(page, "# on top of the link");
  assert.deepEqual(await savedConfigs(page), ["# on top of the link", "# mine"]);
});

journey("two tabs on the same work both keep their edits", async (page, { url, context }) => {
  await visit(page, url);
  await paste(page, "Config", "# start");
  await settled(page);
  const second = await context.newPage();
  await visit(second, url);
  await holds(second, "# start");
  await paste(second, "Config", "# second tab");
  await settled(second);
  await paste(page, "Config", "# first tab");
  await settled(page);
  await second.reload();
  await holds(second, "# second tab");
  assert.deepEqual(await savedConfigs(page), ["# first tab", "# second tab"]);
});

journey("edits that cannot be stored are not dropped unasked", async (page, { url }) => {
  await page.addInitScript(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await visit(page, url);
  await paste(page, "Config", "# precious");
  await sees(page, ".banner", "not saved");
  page.once("dialog", (dialog) => dialog.dismiss());
  await press(page, "Examples");
  await page.locator(".gallery .card").last().click();
  await holds(page, "# precious");
});
