// Links and saved work: nothing that was shared or typed is lost.

import assert from "node:assert/strict";
import {
  documents,
  dump,
  editor,
  journey,
  node,
  openExample,
  openFile,
  paste,
  pod,
  press,
  released,
  sees,
  settled,
  show,
  VIEWS,
  visit,
} from "./site.js";

/** @typedef {import("./site.js").Page} Page */

const [first] = released;

/** @param {Page} page @param {string} text */
const holds = (page, text) => sees(page, '[data-pane="Config"] .cm-line', text);

/** The config of each piece of saved work, newest first. @param {Page} page */
async function savedConfigs(page) {
  const configs = [];
  await press(page, "My work");
  await page.locator(".drafts").waitFor();
  for (let n = 0; n < (await page.locator(".drafts .card").count()); n++) {
    await page.locator(".drafts .card").nth(n).click();
    await page.locator(".drafts").waitFor({ state: "detached" });
    configs.push(await editor(page, "Config").innerText());
    await press(page, "My work");
    await page.locator(".drafts").waitFor();
  }
  return configs;
}

journey("a shared link restores the text and the view", async (page, { url, freshPage }) => {
  await visit(page, url);
  await paste(page, "Config", "# shared");
  await page.locator(".pod", { hasText: "analytics" }).click();
  await show(page, "calls");
  await press(page, "Share");
  await sees(page, ".banner", /link/i);

  const other = await freshPage();
  await visit(other, page.url());
  await holds(other, "# shared");
  await sees(other, '.tab[aria-pressed="true"]', VIEWS.calls);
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

/** Leaves the site this many bytes of storage. @param {Page} page @param {number} quotaSize */
async function limitStorage(page, url, quotaSize) {
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: new URL(url).origin, quotaSize });
}

/** Presses a button that asks a question. @param {Page} page @param {string} name */
async function pressAndAnswer(page, name, answer = "") {
  page.once("dialog", (dialog) => dialog.accept(answer));
  await press(page, name);
}

journey("edits that cannot be stored are not dropped, after a reload too", async (page, site) => {
  await limitStorage(page, site.url, 1);
  await visit(page, site.url);
  await paste(page, "Config", "# precious");
  await sees(page, ".banner", "not saved");
  const asked = [];
  page.on("dialog", (dialog) => {
    asked.push(dialog.type());
    return dialog.type() === "beforeunload" ? dialog.accept() : dialog.dismiss();
  });
  await page.reload();
  await sees(page, ".banner", "not saved");
  await press(page, "Examples");
  const question = page.waitForEvent("dialog");
  await page.locator(".gallery .card").last().click();
  await question;
  await holds(page, "# precious");
  assert.deepEqual(asked, ["beforeunload", "confirm"]);
});

journey("an edit just before the tab closes is kept", async (page, { url, context }) => {
  await visit(page, url);
  await paste(page, "Config", "# last words");
  await page.goto("about:blank");
  const next = await context.newPage();
  await visit(next, url);
  await holds(next, "# last words");
});

journey("work in localStorage moves to IndexedDB, once", async (page, { url, context }) => {
  await visit(page, url);
  await page.evaluate((items) => Object.assign(localStorage, items), first.localStorage);
  await page.evaluate(() => localStorage.setItem("schedlab.draft.v1.damaged", "{"));
  const next = await context.newPage();
  await visit(next, url);
  await sees(next, ".pod", "old-pod");
  assert.equal(await next.evaluate(() => localStorage.length), 1);
  await paste(next, "Config", "# edited");
  await next.reload();
  await holds(next, "# edited");
  assert.deepEqual(await savedConfigs(next), ["# edited"]);
});

journey("work that cannot be moved stays in localStorage, and opens", async (page, { url }) => {
  await limitStorage(page, url, 1);
  await page.addInitScript((items) => Object.assign(localStorage, items), first.localStorage);
  await visit(page, url);
  await sees(page, ".pod", "old-pod");
  assert.equal(await page.evaluate(() => localStorage.length), 1);
});

journey("a large file, opened or pasted, is there in a new tab", async (page, site) => {
  await site.context.grantPermissions(["clipboard-write"]);
  await visit(page, site.url);
  await openFile(page, dump());
  await sees(page, ".dump", "902 objects");
  await press(page, "New");
  await page.locator(".dump").waitFor({ state: "detached" });
  await page.evaluate((text) => navigator.clipboard.writeText(text), dump(pod("pasted")));
  await editor(page, "Cluster").press("ControlOrMeta+v");
  await sees(page, ".pod", "pasted");
  await press(page, "My work");
  await sees(page, ".stored li", "pasted-1");

  const next = await site.context.newPage();
  await visit(next, site.url);
  await sees(next, ".dump", "903 objects");
  await press(next, "My work");
  await next.locator(".drafts .card", { hasText: "mine.yaml" }).click();
  await sees(next, ".dump", "902 objects");
});

journey("a large file that does not fit is named, and the edits are kept", async (page, site) => {
  await limitStorage(page, site.url, 1e6);
  await visit(page, site.url);
  await openFile(page, dump());
  await sees(page, ".banner", "no room to keep mine.yaml");
  await page.locator(".fixes button").first().click();
  await sees(page, ".summary .verdict", "2 pods scheduled");
  await page.reload();
  await sees(page, ".problems .bad", "which is not open");
  await openFile(page, dump());
  await sees(page, ".summary .verdict", "2 pods scheduled");
});

journey("a stored file is deleted, and Share still says that it is needed", async (page, site) => {
  await visit(page, site.url);
  await openFile(page, dump());
  await sees(page, ".dump", "902 objects");
  await press(page, "My work");
  await sees(page, ".stored li", /mine\.yaml 3 MB · used by “mine\.yaml”/);
  await pressAndAnswer(page, "Delete the file");
  await sees(page, ".drafts .card", "mine.yaml is not stored");
  await page.reload();
  await sees(page, ".problems .bad", "which is not open");
  await press(page, "Share");
  await sees(page, ".banner", "It does not hold mine.yaml");

  await openFile(page, dump().replaceAll("node-", "other-"));
  await sees(page, ".pod", /small.*other-/);
  assert.equal(await page.locator(".banner", { hasText: "open again" }).count(), 0);
});

journey("My work names, sizes, renames and deletes its entries", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, dump(), "prod.json");
  await sees(page, ".dump", "902 objects");
  await press(page, "New");
  await sees(page, ".results", "Paste your kubectl describe output");
  await paste(page, "Cluster", documents([node("a"), pod("web")]));
  await press(page, "My work");
  await sees(page, "dialog", "kept in this browser");
  await sees(page, ".drafts .card", /^web on 1 node.*1 kB · open now/);
  await sees(page, ".drafts .card", /^prod\.json.*1 pod left Pending.* 3 MB/);
  const row = (text) => page.locator(".drafts li", { hasText: text });
  page.once("dialog", (dialog) => dialog.accept("<b>Monday</b>"));
  await row("web on").getByRole("button", { name: "Rename" }).click();
  await row("<b>Monday</b>").waitFor();
  page.once("dialog", (dialog) => dialog.accept());
  await row("prod.json").getByRole("button", { name: "Delete" }).click();
  await page.locator(".stored").waitFor({ state: "hidden" });
  await press(page, "Close");
  await paste(page, "Config", "# more");
  await page.reload();
  await press(page, "My work");
  await row("<b>Monday</b>").waitFor();
  assert.equal(await page.locator(".drafts li").count(), 1);
});
