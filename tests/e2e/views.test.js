// Reading a result: each view, and its way back to the YAML.

import assert from "node:assert/strict";
import { readGallery } from "../../www/gallery.js";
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
  visit,
} from "./site.js";

const TABS = ["nodes", "calls", "describe", "profile", "timeline", "cluster", "compare"];

journey(
  "the first screen shows a choice, its arithmetic and a Pending pod",
  async (page, { url }) => {
    await visit(page, url);
    await sees(page, ".score-bar", /east-1.*chosen/);
    await sees(page, ".arithmetic tr:not(.flat)", /NodeResourcesFit.*× 3/);
    await sees(page, ".arithmetic tr.flat", "TaintToleration");
    await page.locator(".score-bar", { hasText: "east-2" }).click();
    await sees(page, ".arithmetic thead", "east-2");
    await sees(page, ".lit", "east-2");

    await page.locator(".pod", { hasText: "analytics" }).click();
    await sees(page, ".message", /^0\/6 nodes are available: .*5 Insufficient cpu/);
    await sees(page, ".funnel .step", /−5.*NodeResourcesFit/);
    await show(page, "describe");
    await sees(page, ".describe tr", /PodScheduled.*False.*Unschedulable/);
    await sees(page, ".describe tr", /Warning.*FailedScheduling/);
  },
);

journey("a cell of the profile and its line light each other up", async (page, { url }) => {
  await visit(page, url);
  await show(page, "profile");
  await press(page, "NodeResourcesFit at Score: overridden, place 1, weight 3");
  await sees(page, '[data-pane="Config"] .lit', "NodeResourcesFit");
  await page.locator('[data-pane="Config"] .cm-line', { hasText: "name: ImageLocality" }).click();
  await page.locator('.pointed[aria-label^="ImageLocality at Score"]').waitFor();
  assert.equal(await page.locator(".pointed").count(), 1);
  await press(page, "2 Merged");
  await sees(page, ".picture .removed", "ImageLocality");
});

journey("Calls says why Score did not run", async (page, { url }) => {
  await visit(page, url);
  await openExample(page, "Score is never called");
  await show(page, "calls");
  await column(page, /^Score: \d+ not called/).click();
  await sees(page, ".call", /Not called.*one.*node/);
  await page.locator(".pod", { hasText: "tolerant" }).click();
  await sees(page, ".attempt .verdict", "b beats a");
  await column(page, /^Score: NodeResourcesFit$/).click({ position: { x: 10, y: 5 } });
  await sees(page, ".call", "75 for b and 50 for a. Its weight is 1.");
});

journey("a preemption plays out over time", async (page, { url }) => {
  await visit(page, url);
  await openExample(page, "A preemption takes time");
  await sees(page, ".preemption .chosen", "batch");
  await show(page, "cluster");
  await sees(page, ".node-card .scheduled", "checkout");
  await page.getByRole("slider").press("Home");
  await sees(page, ".node-card .nominated", "checkout");
  await sees(page, ".node-card .terminating", "batch");
  await show(page, "timeline");
  await sees(page, ".wakes li", "checkout is woken");
  await page.getByRole("button", { name: /checkout, attempt 1 / }).click();
  await column(page, "PostFilter: DefaultPreemption").waitFor();
});

journey("every example meets its expectations and draws in every view", async (page, { url }) => {
  await visit(page, url);
  for (const { title } of await readGallery()) {
    await openExample(page, title);
    assert.notEqual(await page.locator(".tick").count(), 0, title);
    assert.equal(await page.locator(".tick .bad").count(), 0, title);
    for (const tab of TABS) {
      await show(page, tab);
      await page.locator(".views section").first().waitFor();
    }
  }
});

journey("a pod's recorded message is held against ours", async (page, { url }) => {
  /** @param {string} name @param {string} message */
  const dumped = (name, message) => ({
    ...pod(name, "9"),
    status: { conditions: [{ type: "PodScheduled", status: "False", message }] },
  });
  await visit(page, url);
  await openFile(page, documents([node("a"), dumped("big", "0/7 nodes are available")]));
  await sees(page, ".callout.warn", /differs.*0\/7 nodes/);
  const ours = await page.locator(".attempt > .message").innerText();
  await openFile(page, documents([node("a"), dumped("big", ours)]));
  await sees(page, ".callout.good", "agrees");
});

journey("a large cluster keeps only the visible rows, and shows a tie", async (page, { url }) => {
  const nodes = Array.from({ length: 5000 }, (_, n) => node(`node-${n}`));
  const pods = Array.from({ length: 2000 }, (_, n) => pod(`pod-${n}`));
  await visit(page, url);
  await openFile(page, documents([...nodes, ...pods]));
  await sees(page, ".attempt .verdict", /497 more tie/);
  await pick(page, "Pick another pod", "pod-1999");
  await sees(page, ".pod", "pod-1999");
  for (const [tab, part] of [
    ["nodes", ".score-bar"],
    ["timeline", ".stage"],
    ["cluster", ".picture"],
  ]) {
    await show(page, tab);
    await page.locator(part).first().waitFor();
    assert((await page.locator(".results *").count()) < 2000, tab);
  }
});

journey("no view is wider than a phone", async (page, { url }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await visit(page, url);
  for (const tab of TABS) {
    await show(page, tab);
    await page.locator(".views section").first().waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, tab);
  }
});

journey(
  "a phone shows every point and both sides, and stays where it is",
  async (page, { url }) => {
    const isInView = async (/** @type {string} */ selector) => {
      const box = await page.locator(selector).last().boundingBox();
      assert(box && box.x + box.width <= 375, selector);
    };
    await page.setViewportSize({ width: 375, height: 1500 });
    await visit(page, url);
    await page.locator(".arithmetic button", { hasText: "NodeResourcesFit" }).click();
    await sees(page, ".lit", "NodeResourcesFit");
    await show(page, "profile");
    assert.equal(await page.evaluate(() => scrollY), 0);
    await isInView(".grid thead th");
    await show(page, "compare");
    await press(page, "The default config");
    await isInView(".sides.head b");
  },
);
