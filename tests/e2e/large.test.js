// Files that are too large for an editor, long runs, and what a first visit downloads.

import assert from "node:assert/strict";
import { mkdtemp, readdir, readFile, rm, stat, truncate, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { SITE } from "./launch.js";
import {
  documents,
  dump,
  editor,
  journey,
  node,
  openExample,
  openFile,
  paste,
  pick,
  pod,
  press,
  sees,
  settled,
  show,
  visit,
} from "./site.js";

const CONFIG = {
  apiVersion: "kubescheduler.config.k8s.io/v1",
  kind: "KubeSchedulerConfiguration",
  parallelism: 7,
};

journey("a large file is listed, explained, and edited through copies", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, dump(CONFIG));
  await sees(page, ".summary .verdict", "1 pod scheduled, 1 pod left Pending");
  await sees(page, '[data-pane="Config"] .cm-line', '"parallelism": 7');
  assert((await editor(page, "Cluster").innerText()).length < 300);
  await sees(page, ".dump", "902 objects");
  assert((await page.locator(".listed").count()) < 30);
  await sees(page, ".cause", "needs 3 CPU");

  await page.getByRole("searchbox", { name: "Find objects" }).fill("pod node-299");
  await sees(page, ".dump", "2 of 902 objects");
  await page.locator(".listed", { hasText: "old-599" }).click();
  await sees(page, ".dump pre", "name: BULK");
  await press(page, "Edit a copy");
  await page.locator('[data-pane="Cluster"] .cm-line', { hasText: "nodeName: node-299" }).click();
  await page.keyboard.press("End");
  await page.keyboard.press("Backspace");
  await sees(page, ".pod", /wide.*node-299/);
});

journey("a fix applies to a large file, and outlasts a reload", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, dump());
  await page.locator(".fixes button").first().click();
  await sees(page, ".summary .verdict", "2 pods scheduled");
  await page.keyboard.press("ControlOrMeta+z");
  await sees(page, ".summary .verdict", "1 pod left Pending");
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await openFile(page, documents([CONFIG]), "config.yaml");
  await press(page, "Add to this work");
  await sees(page, '[data-pane="Config"] .cm-line', "parallelism");
  await settled(page);
  await sees(page, ".summary .verdict", "2 pods scheduled");
  await press(page, "Share");
  await sees(page, ".banner", "It does not hold mine.yaml");
  await page.reload();
  await sees(page, ".summary .verdict", "2 pods scheduled");
  await press(page, "Share");
  await sees(page, ".banner", "It does not hold mine.yaml");
});

journey("a large file may be UTF-16 or pasted, and can be opened as text", async (page, site) => {
  await visit(page, site.url);
  await openFile(page, Buffer.from(`\ufeff${dump()}`, "utf16le"));
  await sees(page, ".dump", "902 objects");
  page.once("dialog", (question) => question.accept());
  await press(page, "Open as text");
  await sees(page, '[data-pane="Cluster"] .cm-line', '"items"');
  await sees(page, ".pod", "wide");
  assert.equal(await page.locator(".dump").count(), 0);
  // This is too long for sessionStorage.
  await page.reload();
  await sees(page, '[data-pane="Cluster"] .cm-line', '"items"');
  await sees(page, ".pod", "wide");

  await site.context.grantPermissions(["clipboard-write"]);
  await page.evaluate((text) => navigator.clipboard.writeText(text), dump(pod("pasted")));
  await editor(page, "Cluster").press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+v");
  await sees(page, ".dump", "903 objects");
  await sees(page, ".pod", "pasted");
});

journey("a large file that is cut off is refused, with the line", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, dump().slice(0, 2_500_000));
  await sees(page, ".problems .bad", /mine\.yaml:\d+:\d+: the file is cut off/);
  assert.equal(await page.locator(".summary .verdict").count(), 0);
});

journey("a file of more than 3 GiB is refused unread", async (page, { url }) => {
  const folder = await mkdtemp(join(tmpdir(), "schedlab-"));
  try {
    const file = join(folder, "vast.json");
    await writeFile(file, '{"items": [');
    await truncate(file, 3 * 2 ** 30 + 1);
    await visit(page, url);
    await page.locator("input[type=file]").setInputFiles(file);
    await sees(page, ".banner", "vast.json is too large: a file holds at most 3072 MiB");
  } finally {
    await rm(folder, { recursive: true });
  }
});

journey(
  "a long run shows its progress, and an edit takes over its worker",
  async (page, { url }) => {
    await visit(page, url);
    const { status } = node("");
    const nodes = {
      apiVersion: "schedlab/v1",
      kind: "NodeTemplate",
      metadata: { name: "n" },
      count: 30_000,
      status,
    };
    const template = { metadata: { labels: { app: "a" } }, spec: pod("", "10m").spec };
    const spec = { replicas: 100_000, selector: { matchLabels: { app: "a" } }, template };
    const set = { apiVersion: "apps/v1", kind: "ReplicaSet", metadata: { name: "a" }, spec };
    await openFile(page, documents([{ ...CONFIG, percentageOfNodesToScore: 100 }, nodes, set]));
    await page.waitForFunction(() => (document.querySelector("progress")?.value ?? 0) > 0);
    await sees(page, ".banner", "Scheduling…");
    const [worker] = page.workers();
    await paste(page, "Cluster", documents([node("only"), pod("quick")]));
    await sees(page, ".pod", /quick.*only/);
    assert.deepEqual(page.workers(), [worker]);
    assert.equal(await page.locator(".banner").count(), 0);
  },
);

journey("similar nodes are grouped", async (page, { url }) => {
  await visit(page, url);
  const tainted = { ...node("odd"), spec: { taints: [{ key: "gpu", effect: "NoSchedule" }] } };
  await openFile(page, dump(tainted));
  await page.locator(".pod", { hasText: "small" }).click();
  await sees(page, ".score-bar", /\+\d+ alike/);
  assert.equal(await page.locator(".score-bar").count(), 2);
  await show(page, "cluster");
  await sees(page, ".picture", "301 nodes");
  await pick(page, "Find a node", "odd");
  await sees(page, ".node-card", "odd");
  assert.equal(await page.locator(".node-card").count(), 1);
});

journey("the site is 1,800 kB at most, and needs no later download", async (page, { url }) => {
  let bytes = 0;
  for (const name of await readdir(SITE, { recursive: true })) {
    const path = join(SITE, name);
    if ((await stat(path)).isFile()) bytes += gzipSync(await readFile(path), { level: 9 }).length;
  }
  assert(bytes > 100_000 && bytes <= 1_800_000, `${bytes} bytes`);
  let requests = 0;
  page.on("request", (it) => it.url().startsWith(url) && requests++);
  await visit(page, url);
  await sees(page, ".score-bar", "chosen");
  const first = requests;
  assert(first > 0);
  await openExample(page, "My plugin's Score and Less never run");
  await settled(page);
  assert.equal(requests, first);
});

journey("a day of retries is folded, and its attempts keep their numbers", async (page, site) => {
  const { spec } = pod("", "100");
  const web = {
    kind: "Deployment",
    metadata: { name: "web" },
    spec: { replicas: 100, template: { spec } },
  };
  await visit(page, site.url);
  await openFile(page, documents([{ kind: "Scenario", until: "24h" }, node("only"), web]));
  await sees(page, ".summary .verdict", "100 pods left Pending");
  await show(page, "describe");
  const attempts = page.locator('[data-key="Attempts"]');
  await sees(page, '[data-key="Attempts"]', /Attempt (\d+) of \1, .* like the \d+ before/);
  const [count] = (await attempts.textContent()).match(/\d+/);
  assert(Number(count) > 250, count);
  await sees(page, ".describe", `(x${count} over`);
});
