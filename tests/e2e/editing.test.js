// Typing, mistakes, files, and a worker that fails.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import {
  documents,
  editor,
  journey,
  node,
  openFile,
  paste,
  pod,
  press,
  sees,
  settled,
  show,
  visit,
} from "./site.js";

/** @param {string} plugin */
const scoring = (plugin) => `# Non-ASCII text moves byte offsets: größer 🚀
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    score:
      enabled:
      - name: ${plugin}
        weight: 50
`;

journey("an edit changes the result", async (page, { url }) => {
  await visit(page, url);
  await paste(page, "Config", scoring("NodeAffinity"));
  await sees(page, ".score-bar", /east-2.*chosen/);
  await sees(page, ".tick", "web-1 changed: was on east-1, now on east-2");
});

journey("a mistake is underlined, dims the last result, and has a fix", async (page, { url }) => {
  await visit(page, url);
  await paste(page, "Config", scoring("NodeAfinity"));
  await sees(page, ".problems .bad", "NodeAfinity");
  assert.match(
    await page.locator(".cm-lintRange-error").first().innerText(),
    /^(name: )?NodeAfinity$/,
  );
  await sees(page, ".views.stale .score-bar", /east-1.*chosen/);

  await page.locator(".problems .fix").first().click();
  await sees(page, ".views:not(.stale) .score-bar", /east-2.*chosen/);

  await editor(page, "Config").press("ControlOrMeta+z");
  await page.locator(".cm-lintRange-error").first().hover();
  await page.locator(".cm-diagnosticAction").first().click();
  await sees(page, '[data-pane="Config"] .cm-line', /- name: NodeAffinity$/);
});

journey("objects are added, and the config is explained and completed", async (page, { url }) => {
  await visit(page, url);
  await press(page, "Add a node");
  await sees(page, ".facts", "7 nodes");
  await press(page, "Add a node pool");
  await sees(page, ".facts", "13 nodes");
  await press(page, "Add a Deployment");
  await sees(page, ".pods", "6 pods");
  await page.locator('[data-pane="Config"] .yaml-key', { hasText: "multiPoint" }).hover();
  await sees(page, ".help", "every point");
  await page.locator('[data-pane="Config"] .cm-line', { hasText: "ImageLocality" }).click();
  await page.keyboard.press("End");
  await page.keyboard.type("\n- name: Cosch");
  await sees(page, ".cm-tooltip-autocomplete", "Coscheduling");
});

journey("an added Plugin scores at once, and the editors fold away", async (page, { url }) => {
  await visit(page, url);
  await press(page, "Add a Plugin");
  await sees(page, ".arithmetic", "NewPlugin1");
  await press(page, "Hide the editors");
  assert(await editor(page, "Config").isHidden());
  await page.waitForFunction(() => document.querySelector(".picture").clientWidth > 1000);
  await press(page, "Show the editors");
  assert(await editor(page, "Config").isVisible());
});

journey(
  "a config in a ConfigMap is edited from the grid, and copied to side B",
  async (page, { url }) => {
    const block = scoring("NodeAffinity").replace(/^(?=.)/gm, "    ");
    await visit(page, url);
    await paste(page, "Config", `kind: ConfigMap\ndata:\n  config.yaml: |\n${block}`);
    await show(page, "profile");
    await page.locator(".grid th button", { hasText: "NodeAffinity" }).click();
    await page.getByRole("spinbutton").press("ArrowUp");
    await sees(page, '[data-pane="Config"] .cm-content', /größer 🚀.*weight: 51/);
    await page.locator('.grid [aria-label$="place 1, weight 51"]').waitFor();
    await show(page, "compare");
    await press(page, "A copy of the config, to edit");
    await sees(page, ".compare h3", "Every pod ends alike");
  },
);

journey("a file opens into its panes, and downloads with its comments", async (page, { url }) => {
  const text = `${scoring("NodeAffinity")}---\n# mine\n${documents([node("only"), pod("solo")])}\n`;
  await visit(page, url);
  await openFile(page, Buffer.from(`\ufeff${text}`, "utf16le"));
  await sees(page, ".pod", /solo.*only/);
  await sees(page, '[data-pane="Config"] .cm-line', "größer 🚀");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  assert.equal(await readFile(await download.path(), "utf8"), text);
});

journey("a dropped file opens", async (page, { url }) => {
  await visit(page, url);
  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "dropped.yaml"));
      return transfer;
    },
    documents([node("only"), pod("dropped")]),
  );
  await editor(page, "Config").dispatchEvent("drop", { dataTransfer });
  await sees(page, ".pod", "dropped");
});

journey("markup in a scenario is shown as text", async (page, { url }) => {
  const title = "<b>bold</b> & <img src=x>";
  await visit(page, url);
  await openFile(page, documents([{ apiVersion: "schedlab/v1", kind: "Scenario", title }]));
  await sees(page, ".summary h2", title);
  assert.equal(await page.locator(".summary h2 *").count(), 0);
});

/** Makes the first worker misbehave. @param {"hangs" | "dies"} fault */
function spoilFirstWorker(fault) {
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (/** @type {unknown} */ message) {
    if (message instanceof WebAssembly.Module) return post.call(this, message);
    Worker.prototype.postMessage = post;
    if (fault === "dies") queueMicrotask(() => this.dispatchEvent(new Event("error")));
  };
}

journey("a long run can be cancelled, and typing starts a new one", async (page, { url }) => {
  await page.addInitScript(spoilFirstWorker, /** @type {const} */ ("hangs"));
  await page.goto(url);
  await press(page, "Cancel");
  await sees(page, ".banner", "cancelled");
  await editor(page, "Config").press("Enter");
  await sees(page, ".score-bar", "chosen");
});

journey("a dead worker is reported and replaced", async (page, { url }) => {
  await page.addInitScript(spoilFirstWorker, /** @type {const} */ ("dies"));
  await page.goto(url);
  await sees(page, ".banner", "The engine stopped");
  await press(page, "Run again");
  await settled(page);
  await sees(page, ".score-bar", "chosen");
});
