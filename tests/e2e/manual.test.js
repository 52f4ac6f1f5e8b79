// The manual in the site.

import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { axeFindings, journey, sees, visit } from "./site.js";

const docs = await readdir(new URL("../../docs/", import.meta.url));
const pages = ["index.md", ...docs]
  .filter((name) => name.endsWith(".md"))
  .map((name) => `manual/${name.replace(/md$/, "html")}`);

journey("every link, anchor and picture in the manual leads somewhere", async (page, { url }) => {
  const targets = new Set([url]);
  const links = [];
  for (const name of pages) {
    await page.goto(url + name);
    const { ids, addresses, broken } = await page.evaluate(() => ({
      ids: [...document.querySelectorAll("[id]")].map((it) => it.id),
      addresses: [...document.links].map((it) => decodeURI(it.href)),
      broken: [...document.images].filter((it) => it.naturalWidth === 0).map((it) => it.src),
    }));
    assert.deepEqual(broken, [], name);
    for (const anchor of ["", ...ids.map((id) => `#${id}`)]) targets.add(url + name + anchor);
    const internal = addresses.filter((address) => address.startsWith(new URL(url).origin));
    const unlinked = pages.filter((other) => !internal.includes(url + other));
    assert.deepEqual(unlinked, [], name);
    links.push(...internal.map((address) => ({ name, address })));
  }
  const dead = links.filter(({ address }) => !targets.has(address));
  assert.deepEqual(dead, []);
});

journey("the manual fits a phone, and axe-core finds nothing in it", async (page, { url }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  for (const name of pages) {
    await page.goto(url + name);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, name);
    assert.deepEqual(await axeFindings(page), [], name);
  }
});

journey("the page loads none of the manual, which leads back to it", async (page, { url }) => {
  const asked = [];
  page.on("request", (request) => asked.push(request.url()));
  await visit(page, url);
  assert(!asked.some((address) => address.includes("manual/")), asked.join());
  await page.goto(`${url}manual/`);
  await page.getByRole("link", { name: "Open schedlab" }).click();
  await sees(page, ".summary", "A first tour");
});
