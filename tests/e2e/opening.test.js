// Opening files over other work does what the person meant, whatever the files' size.

import assert from "node:assert/strict";
import {
  documents,
  downloaded,
  journey,
  node,
  openExample,
  openFile,
  paste,
  pod,
  press,
  sees,
  settled,
  visit,
} from "./site.js";

/** @typedef {import("./site.js").Page} Page */

/** @param {number} parallelism */
const config = (parallelism) => `apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
parallelism: ${parallelism}
`;
const PLUGIN = "apiVersion: schedlab/v1\nkind: Plugin\nname: Mine\nfilter: true # my plugin\n";

const withUid = (object, prefix) => ({
  ...object,
  metadata: { ...object.metadata, uid: `${prefix}-${object.metadata.name}` },
});

/** @param {Page} page @param {Record<string, string>} files */
function openFiles(page, files) {
  const file = ([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  return page.locator("input[type=file]").setInputFiles(Object.entries(files).map(file));
}

/** The titles in My work, once there are `count`. @param {Page} page @param {number} count */
async function titles(page, count) {
  await press(page, "My work");
  await page
    .locator(".drafts li")
    .nth(count - 1)
    .waitFor();
  return page.locator(".drafts strong").allInnerTexts();
}

for (const [size, padding] of [
  ["small", 0],
  ["large", 2_100_000],
]) {
  /** Nodes a and b, and the pod wide, which fits neither. `id` tells clusters apart. */
  const cluster = (id, ...more) => {
    const items = [node("a"), node("b"), pod("wide", "5"), ...more].map((it) => withUid(it, id));
    const bulk = { apiVersion: "v1", kind: "ConfigMap", data: { bulk: "x".repeat(padding) } };
    return JSON.stringify({ apiVersion: "v1", items: [...items, bulk], kind: "List" }, null, 2);
  };

  /** Opens a cluster, and edits its pod so that it fits. @param {Page} page @param {string} url */
  const openAndFix = async (page, url) => {
    await visit(page, url);
    await openFile(page, cluster("prod"), "cluster.json");
    await page.locator(".fixes button", { hasText: "Lower the cpu request" }).first().click();
    await sees(page, ".summary .verdict", /wide goes to/);
    assert.equal(await page.locator(".dump").count(), padding ? 1 : 0);
  };

  journey(`${size}: a config is added, and spares Plugins and My work`, async (page, { url }) => {
    await openAndFix(page, url);
    await paste(page, "Config", `${config(3)}---\n${PLUGIN}`);
    await openFile(page, config(9), "config.yaml");
    await sees(page, ".question", "Adding replaces the scheduler config.");
    await press(page, "Add to this work");
    await sees(page, '[data-pane="Config"] .cm-line', "parallelism: 9");
    await settled(page);
    await sees(page, ".summary .verdict", /wide goes to/);
    const text = await downloaded(page);
    assert(text.includes(PLUGIN) && !text.includes("parallelism: 3"));
    assert.deepEqual(await titles(page, 2), ["cluster.json and config.yaml", "cluster.json"]);
    await page.locator(".drafts .card").last().click();
    await sees(page, '[data-pane="Config"] .cm-line', "parallelism: 3");
  });

  journey(`${size}: a manifest is added, cancelled, or opened anew`, async (page, { url }) => {
    await visit(page, url);
    await openFile(page, cluster("prod"), "cluster.json");
    await sees(page, ".pod", "wide");
    const manifest = documents([pod("wide"), pod("extra")]);
    await openFile(page, manifest);
    await press(page, "Cancel");
    await settled(page);
    assert.equal(await page.locator(".pod").count(), 1);
    await openFile(page, manifest);
    await press(page, "Add to this work");
    await sees(page, ".summary .verdict", "2 pods scheduled");
    await openFile(page, documents([node("c")]), "node.yaml");
    await press(page, "Add to this work");
    await sees(page, ".facts", "3 nodes");
    await openFile(page, manifest);
    await press(page, "Start anew");
    await sees(page, ".facts", "0 nodes");
  });

  journey(`${size}: a cluster is added to the config that came first`, async (page, { url }) => {
    await visit(page, url);
    await openFile(page, config(9));
    await sees(page, ".facts", "0 nodes");
    await openFile(page, cluster("prod"), "cluster.json");
    await press(page, "Add to this work");
    await sees(page, ".facts", "2 nodes");
    await sees(page, '[data-pane="Config"] .cm-line', "parallelism: 9");
  });

  journey(`${size}: a fresh copy keeps the edits, under any name`, async (page, { url }) => {
    await openAndFix(page, url);
    await page.reload();
    await settled(page);
    await openFile(page, cluster("prod", pod("newer")), "tuesday.json");
    await sees(page, ".question", "Kept: Pod wide.");
    await press(page, "Keep my edits");
    await sees(page, ".summary .verdict", "2 pods scheduled");
    await openFiles(page, {
      "cluster.json": cluster("prod", pod("newest", "1m"), pod("last", "1m")),
      "config.yaml": config(9),
    });
    await press(page, "Keep my edits");
    await sees(page, ".summary .verdict", "3 pods scheduled");
    await sees(page, '[data-pane="Config"] .cm-line', "parallelism: 9");
    assert.equal(await page.locator(".pod", { hasText: "newer" }).count(), 0);
  });

  journey(`${size}: another cluster of the same name is new work`, async (page, { url }) => {
    await openAndFix(page, url);
    await openFile(page, cluster("staging"), "cluster.json");
    await sees(page, ".banner", "is another one");
    await sees(page, ".summary .verdict", "stays Pending");
    assert.deepEqual(await titles(page, 2), ["cluster.json", "cluster.json"]);
  });

  if (padding) {
    journey("a link's edits are not laid over another cluster unasked", async (page, site) => {
      await openAndFix(page, site.url);
      await press(page, "Share");
      await page.waitForURL(/#v1\./);
      const colleague = await site.freshPage();
      await visit(colleague, page.url());
      await openFile(colleague, cluster("staging"), "cluster.json");
      await sees(colleague, ".question", "may not be for the cluster");
      await press(colleague, "Cancel");
      await openFile(colleague, cluster("prod"), "cluster.json");
      await sees(colleague, ".summary .verdict", /wide goes to/);
    });
  }
}

journey("a file opens over an example unasked, and once in My work", async (page, { url }) => {
  await visit(page, url);
  for (let times = 0; times < 2; times++) {
    await openExample(page, "A preemption takes time");
    await openFile(page, config(9));
    await sees(page, ".facts", "0 nodes");
  }
  assert.deepEqual(await titles(page, 1), ["mine.yaml"]);
});

journey(
  "a fresh copy keeps deletions and comments, and an addition is undone",
  async (page, site) => {
    const [a, gone, web] = [node("a"), pod("gone"), pod("web")].map((it) =>
      documents([withUid(it, "prod")]),
    );
    await visit(page, site.url);
    await openFile(page, [a, gone, web].join("\n---\n"));
    await sees(page, ".pod", "gone");
    await paste(page, "Cluster", `${a}\n---\n# mine\n${web}`);
    await openFile(page, [a, gone, web, documents([pod("newer")])].join("\n---\n"));
    await sees(page, ".question", "Kept: Pod web and the deletion of Pod gone.");
    await press(page, "Keep my edits");
    await sees(page, ".pod", "newer");
    const merged = await downloaded(page);
    assert(merged.includes("# mine") && !merged.includes("gone"));

    await openFile(page, gone, "gone.json");
    await press(page, "Add to this work");
    await sees(page, ".pod", "gone");
    await page.keyboard.press("ControlOrMeta+z");
    assert.equal(await downloaded(page), merged);
  },
);

journey("a link that is left for another cluster is not said to be saved", async (page, site) => {
  await visit(page, site.url);
  await press(page, "Add a pod");
  await press(page, "Share");
  await page.waitForURL(/#v1\./);
  const colleague = await site.freshPage();
  await visit(colleague, page.url());
  await openFile(colleague, documents([node("only"), pod("solo")]));
  await sees(colleague, ".pod", "solo");
  assert.equal(await colleague.locator(".banner").count(), 0);
});
