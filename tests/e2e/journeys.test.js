// Each kind of visitor, from a blank tab to their answer.

import assert from "node:assert/strict";
import {
  clipboard,
  downloaded,
  editor,
  journey,
  openExample,
  pick,
  press,
  sees,
  settled,
  show,
  visit,
} from "./site.js";

journey("on call: from a Pending pod to a fix, and back by undo", async (page, { url }) => {
  await visit(page, url);
  await openExample(page, "The message hides a second reason");
  await sees(page, ".cause", /worker-2.*nearest miss.*needs 2 cpu; worker-2 has 1400m free/);
  await sees(page, ".cause p", /batch-1 has 1 free.*not called upstream/);
  await press(page, "Lower the cpu request of container app to 1400m");
  await sees(page, ".summary .verdict", "goes to worker-2");
  await editor(page, "Cluster").press("ControlOrMeta+z");
  await sees(page, ".summary .verdict", "stays Pending");
});

journey("on call: a score opens to its arithmetic, for a bug report", async (page, site) => {
  await site.context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await visit(page, site.url);
  await openExample(page, "Requests that nobody set");
  await page.locator(".arithmetic button", { hasText: "NodeResourcesFit" }).click();
  await sees(page, ".steps", /630m is counted where 535m is requested.*init in default\/agent/);
  await press(page, "Copy as Markdown");
  await sees(page, ".banner", "Copied as Markdown");
  const copied = await clipboard(page);
  assert.match(copied, /630m is counted[\s\S]*\[Open in schedlab\]\(http.*#v1\./);
});

journey(
  "tuning a profile: a trap is mended, and the grid edits the text",
  async (page, { url }) => {
    await visit(page, url);
    await show(page, "profile");
    await page.locator(".grid th button", { hasText: "NodeResourcesFit" }).click();
    await page.getByRole("slider").press("ArrowLeft");
    await sees(page, '[data-pane="Config"] .cm-content', /# Favour nodes.*weight: 2/);
    await page.locator('.grid [aria-label$="place 1, weight 2"]').waitFor();
    await settled(page);
    await press(page, "Disable at PreFilter");
    await sees(page, ".problems", "NodeResourcesFit runs at Filter without its PreFilter");
    await press(page, "Enable NodeResourcesFit at PreFilter");
    await page.locator(".problems").waitFor({ state: "detached" });
    await page.context().grantPermissions(["clipboard-write"]);
    await press(page, "Copy the effective config");
    await sees(page, ".banner", "Copied the config");
  },
);

journey("the grid restores what it switched off, and keeps a binder", async (page, { url }) => {
  await visit(page, url);
  const before = await downloaded(page);
  await show(page, "profile");
  await page.locator(".grid th button", { hasText: "DefaultBinder" }).click();
  await press(page, "Disable at Bind");
  await sees(page, ".banner", "at least one bind plugin is needed");
  await page.locator(".grid th button", { hasText: "NodeResourcesFit" }).click();
  await press(page, "Disable at Score");
  await sees(page, '[data-pane="Config"] .cm-content', /# Favour nodes.*# off: - name/);
  await settled(page);
  await press(page, "Enable at Score");
  await page.locator('.grid [aria-label$="place 1, weight 3"]').waitFor();
  assert.equal(await downloaded(page), before);
});

journey("writing a plugin: the calls are stepped through by keyboard", async (page, { url }) => {
  await visit(page, url);
  await show(page, "calls");
  const slider = page.getByRole("slider", { name: "Call" });
  await sees(page, ".stepper", "The whole attempt");
  await slider.press("ArrowRight");
  await sees(page, ".call", /SchedulingGates at PreEnqueue.*Given.*web-1/);
  await slider.press("End");
  await sees(page, ".call", /DefaultBinder at Bind.*the chosen node, east-1/);
});

journey("planning a change: a copy of the config is edited, and compared", async (page, site) => {
  await visit(page, site.url);
  await show(page, "compare");
  await press(page, "A copy of the config, to edit");
  await sees(page, ".compare h3", "Every pod ends alike");
  await sees(page, '[data-pane="Config"] .lit', "kind: Comparison");
  await page.locator('[data-pane="Config"] .lit', { hasText: "weight: 3" }).click();
  await page.keyboard.press("End");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("1");
  await sees(page, ".compare h3", "1 pod moved");
  await sees(
    page,
    ".compare p",
    /NodeResourcesFit.*favours east-1 by 177 on A, but by only 59 on B/,
  );
  await sees(page, ".sides", /web-1\s*moved\s*east-1\s*east-2/);
  await pick(page, "Another release", "1.29");
  await sees(page, ".compare summary", "The releases differ");
  await press(page, "Share");
  await page.waitForURL(/#v1\./);
  const colleague = await site.freshPage();
  await visit(colleague, page.url());
  await sees(colleague, ".sides.head", "B · 1.29");
  await sees(colleague, ".compare h3", "1 pod moved");
});

journey("on call: a claim with no volume is named, and given one", async (page, { url }) => {
  await visit(page, url);
  await openExample(page, "The volume picks the node");
  await page.locator(".pod", { hasText: "db-1" }).click();
  await sees(page, ".cause", /claim data-1 needs 50Gi.*disk-on-large, with 20Gi/);
  await press(page, "Add a 50Gi volume on large for claim data-1");
  await sees(page, ".summary .verdict", "2 pods scheduled");
  await sees(page, '[data-pane="Cluster"] .lit', "data-1-on-large");
});
