// The page without a mouse, and as assistive tools see it.

import assert from "node:assert/strict";
import {
  axeFindings,
  downloaded,
  journey,
  openExample,
  press,
  sees,
  show,
  VIEWS,
  visit,
} from "./site.js";

/** Presses Tab until the focus is on `text`, and then Enter. */
async function tabTo(page, text) {
  for (let presses = 0; presses < 200; presses++) {
    await page.keyboard.press("Tab");
    const focused = await page.evaluate(
      () => document.activeElement?.closest("button")?.textContent,
    );
    if (focused?.match(text)) return page.keyboard.press("Enter");
  }
  assert.fail(`Tab never reaches ${text}`);
}

journey("the keyboard alone leads from the gallery to a fix and a link", async (page, { url }) => {
  await visit(page, url);
  await tabTo(page, "Examples");
  await tabTo(page, "The message hides a second reason");
  await sees(page, "button", "Lower the cpu request");
  await tabTo(page, "Lower the cpu request");
  await sees(page, ".summary .verdict", "goes to worker-2");
  await tabTo(page, "What if…");
  await tabTo(page, "The default config");
  await sees(page, ".compare h3", "Every pod ends alike");
  await tabTo(page, /^Share$/);
  await page.waitForURL(/#v1\./);
});

journey("axe-core finds nothing in any view, light or dark", async (page, { url }) => {
  await visit(page, url);
  const findings = [];
  const look = async (where) =>
    findings.push(...(await axeFindings(page)).map((finding) => `${where}, ${finding}`));
  for (const tab of Object.keys(VIEWS).filter((it) => it !== "devices")) {
    await show(page, tab);
    await page.locator(".views section").first().waitFor({ state: "attached" });
    await page.locator(".working").waitFor({ state: "detached" });
    await look(tab);
  }
  await openExample(page, "Spread or pack?");
  await sees(page, ".compare h3", "became schedulable");
  await press(page, "Drain a node");
  await look("a comparison and a menu");
  await show(page, "nodes");
  await press(page, "Share just this problem");
  await sees(page, ".excerpt", "In the link");
  await look("an excerpt");
  assert.deepEqual(findings, []);
});

journey("arrow keys move in a picker, and only Enter picks", async (page, { url }) => {
  await visit(page, url);
  const before = await downloaded(page);
  await page.getByRole("button", { name: /^Kubernetes release/ }).press("Enter");
  await page.getByRole("searchbox", { name: "Search" }).fill("1.2");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Escape");
  assert.equal(await downloaded(page), before);
  await page.getByRole("button", { name: /^Kubernetes release/ }).press("Enter");
  await page.getByRole("searchbox", { name: "Search" }).fill("1.29");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await sees(page, ".facts .picker :focus", "Kubernetes 1.29");
});

journey("the focus outlives a new weight and a fix", async (page, { url }) => {
  await visit(page, url);
  await show(page, "profile");
  await page.locator(".grid th button", { hasText: "NodeResourcesFit" }).click();
  const slider = page.getByRole("slider", { name: "Weight of NodeResourcesFit" });
  await slider.focus();
  for (const weight of [4, 5]) {
    await page.keyboard.press("ArrowRight");
    await page.locator(`.grid [aria-label$="place 1, weight ${weight}"]`).waitFor();
    await slider.and(page.locator(":focus")).waitFor();
    assert.equal(await slider.getAttribute("max"), "20");
  }
  await openExample(page, "The message hides a second reason");
  await page
    .getByRole("button", { name: /^Lower the cpu request/ })
    .first()
    .press("Enter");
  await sees(page, ".summary:focus", "goes to worker-2");
});

journey("the slider shows its value while it is dragged", async (page, { url }) => {
  await visit(page, url);
  await show(page, "profile");
  await page.locator(".grid th button", { hasText: "NodeResourcesFit" }).click();
  await page.getByRole("slider").hover();
  await page.mouse.down();
  await page.mouse.move(1279, 400);
  assert.equal(await page.getByRole("spinbutton").inputValue(), "20");
  await page.mouse.up();
  await sees(page, '[data-pane="Config"] .cm-content', "weight: 20");
});
