// Links that are short, anonymous or embedded, and Markdown for a chat.

import assert from "node:assert/strict";
import { inflateSync } from "node:zlib";
import { clipboard, dump, journey, openFile, pick, pod, press, sees, show, visit } from "./site.js";

const owned = (name, cpu) => ({ ...pod(name, cpu), metadata: { name, namespace: "acme" } });
const textOf = (link) => inflateSync(Buffer.from(link.split("#v1.")[1], "base64url")).toString();

async function withClipboard(page, { context, url }) {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await visit(page, url);
}

journey(
  "one problem of a large file is shown, and then copied with no names",
  async (page, site) => {
    await withClipboard(page, site);
    await openFile(page, dump(owned("payroll", "5")));
    const card = page.locator(".cause", { hasText: "acme/payroll" });
    await card.getByRole("button", { name: "Share just this problem" }).click();
    await sees(page, ".excerpt dd:first-of-type", /payroll.*NodeResourcesFit/);
    await sees(page, ".excerpt dd:last-of-type", "NodeResourcesFit");
    assert.equal(await clipboard(page), "");
    await press(page, "Copy the link");
    await sees(page, ".excerpt button", "Copied");
    const link = await clipboard(page);
    assert(link.length < 2000, link);
    assert.doesNotMatch(textOf(link), /acme|payroll|busybox|mine/);
    const other = await site.freshPage();
    await visit(other, link);
    await sees(other, ".summary .verdict", "stays Pending");

    await page.getByRole("checkbox", { name: "Anonymous" }).uncheck();
    await sees(page, ".excerpt dd:last-of-type", "acme/payroll");
    await page.getByRole("checkbox", { name: "Anonymous" }).check();
    await pick(page, "What it holds", "whole");
    await sees(page, ".excerpt .callout", "There is no link: a link does not hold mine.yaml");
  },
);

journey("a whole scenario is made anonymous from Share", async (page, site) => {
  await withClipboard(page, site);
  await show(page, "calls");
  await press(page, "Next");
  await press(page, "Share");
  await press(page, "Make it short or anonymous");
  await pick(page, "What it holds", "whole");
  await sees(page, ".excerpt dd:last-of-type", "1 pod left Pending");
  const link = await page.getByRole("link", { name: "Open it" }).getAttribute("href");
  assert.doesNotMatch(textOf(link), /east|analytics/);
  const other = await site.freshPage();
  await visit(other, link);
  await sees(other, ".stepper", "Call 1 of");
});

journey("Copy as Markdown fits a chat, whatever the cluster's size", async (page, site) => {
  await withClipboard(page, site);
  await openFile(page, dump());
  await sees(page, ".fixes button", "Lower the cpu request");
  await press(page, "Copy as Markdown");
  await sees(page, ".banner", "a link that holds just this problem");
  const copied = await clipboard(page);
  assert(copied.length <= 4000, copied);
  assert.match(copied, /0\/300 nodes are available.*Lower the cpu request/s);
  const other = await site.freshPage();
  await visit(other, copied.match(/\((http.*)\)/)[1]);
  await sees(other, ".summary .verdict", "wide stays Pending");
});

journey("the embed code shows the picture alone, and saves nothing", async (page, site) => {
  await withClipboard(page, site);
  await press(page, "Share");
  await press(page, "Copy the embed code");
  await sees(page, ".banner", /^Copied\./);
  const blog = await site.freshPage();
  const body = await clipboard(page);
  await blog.route("**/blog", (route) => route.fulfill({ contentType: "text/html", body }));
  await blog.goto(`${site.url}blog`);
  const frame = blog.frameLocator("iframe");
  await frame.locator('[data-picture="node-scores"] .picture').waitFor();
  for (const chrome of [".toolbar", ".tabs", ".panes", ".arithmetic"]) {
    assert(await frame.locator(chrome).isHidden(), chrome);
  }
  assert.match(await frame.locator(".pods").innerText(), /^\W*web-1\s+east-1$/);
  const whole = await frame.getByRole("link", { name: "Open in schedlab" }).getAttribute("href");
  assert.equal(new URL(whole, site.url).href, page.url());
  await frame.locator(".tipping").first().click();
  await frame.locator(".attempt .verdict", { hasText: /^east-2 beats/ }).waitFor();
  await visit(blog, site.url);
  await sees(blog, ".attempt .verdict", /^east-1 beats/);
});
