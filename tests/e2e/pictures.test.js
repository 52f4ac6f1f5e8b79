// The pictures: what moves in them, what a click does, and their files.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import {
  column,
  documents,
  journey,
  node,
  openExample,
  openFile,
  pick,
  pod,
  press,
  sees,
  show,
  VIEWS,
  visit,
} from "./site.js";

async function saved(page, format) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, format)]);
  return readFile(await download.path());
}

journey("each picture is on the first screen, and saves as SVG and PNG", async (page, { url }) => {
  await visit(page, url);
  for (const [view, name, words] of [
    ["nodes", "node-scores", "east-1"],
    ["calls", "call-order", "DefaultBinder"],
    ["profile", "multipoint-expansion", "PreEnqueue"],
    ["cluster", "cluster", "east"],
  ]) {
    await show(page, view);
    const box = await page.locator(`[data-picture="${name}"] .picture`).boundingBox();
    assert(box.y < 500 && box.height < 800 && box.x + box.width <= 1280, view);
    const svg = (await saved(page, "SVG")).toString();
    assert(svg.includes(words) && svg.includes("Kubernetes 1.34"), view);
    assert.doesNotMatch(svg, /var\(--/);
    const width = await page.evaluate(async (text) => {
      const image = new Image();
      image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
      return image.decode().then(() => image.width);
    }, svg);
    const png = await saved(page, "PNG");
    assert.equal(png.readUInt32BE(16), 2 * width);
  }
});

journey("a saved picture has the warnings, and users' text as text", async (page, { url }) => {
  const labelled = node("a");
  labelled.metadata.labels.pool = "<b>&";
  const header = { apiVersion: "schedlab/v1", kind: "Scenario", kubernetes: "1.99" };
  await visit(page, url);
  await openFile(page, documents([header, labelled, pod("web")]));
  await sees(page, ".summary .verdict", "web");
  await show(page, "cluster");
  await sees(page, ".picture", "<b>&");
  assert.match((await saved(page, "SVG")).toString(), /&lt;b&gt;&amp;.*Warning: .*1\.99/s);
});

journey("the expansion's parts glide, unless less motion is asked for", async (page, { url }) => {
  await page.addInitScript(() => {
    const { animate } = Element.prototype;
    window.moves = 0;
    Element.prototype.animate = function (...given) {
      window.moves += 1;
      return animate.apply(this, given);
    };
  });
  await page.emulateMedia({ reducedMotion: "reduce" });
  await visit(page, url);
  await show(page, "profile");
  await press(page, "1 Defaults");
  await sees(page, ".profile .remark", "Every profile starts");
  assert.equal(await page.evaluate("moves"), 0);
  await page.emulateMedia({ reducedMotion: "no-preference" });
  await press(page, "3 Expanded");
  await page.waitForFunction("moves > 20");
});

journey("the stepper plays, and its place travels in the link", async (page, site) => {
  await visit(page, site.url);
  await show(page, "calls");
  await press(page, "Play");
  await sees(page, ".stepper", "Call 2 of");
  await press(page, "Pause");
  await column(page, "Filter: NodeResourcesFit").click();
  await sees(page, ".call", /Filter\(ctx context.Context/);
  await press(page, "Share");
  await page.waitForURL(/#v1\./);
  const other = await site.freshPage();
  await visit(other, page.url());
  await sees(other, ".call", /NodeResourcesFit.*Filter\(ctx/s);
  const stops = () => other.getByRole("slider", { name: "Call" }).getAttribute("max");
  const made = Number(await stops());
  await other.getByLabel("Stop on calls not made").check();
  assert(Number(await stops()) > made);
});

journey("the weight that the picture names changes the winner", async (page, { url }) => {
  await visit(page, url);
  await page.locator(".tipping", { hasText: "east-2" }).first().click();
  await sees(page, ".tick", "was on east-1, now on east-2");
});

journey("a healthy dump opens on the map, which a what-if doubles", async (page, { url }) => {
  const nodes = Array.from({ length: 12 }, (_, n) => node(`node-${n}`));
  const running = pod("web");
  running.spec.nodeName = "node-3";
  await visit(page, url);
  await openFile(page, documents([...nodes, running]));
  await page.locator('[data-picture="cluster"] .picture').waitFor();
  await show(page, "compare");
  await pick(page, "Drain a node", "node-3");
  await sees(page, '[data-picture="before-and-after"]', /Before.*After/s);
});

journey("every view's help is a section of the manual", async (page, site) => {
  await visit(page, site.url);
  await openExample(page, "A free GPU, a free NIC, and no allocation");
  const manual = await site.freshPage();
  for (const view of Object.keys(VIEWS)) {
    await show(page, view);
    await sees(page, '.tab[aria-pressed="true"]', VIEWS[view]);
    const address = await page
      .getByRole("link", { name: "Help with this view" })
      .getAttribute("href");
    await manual.goto(site.url + address);
    await manual.locator(address.includes("#") ? ":target" : "h1").waitFor();
  }
});
