// What people have in hand: describe output, a message, a log, a fragment and an archive.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { downloaded, editor, journey, openFile, paste, press, sees, show, visit } from "./site.js";

/** @param {string} name */
function recorded(name) {
  return readFileSync(new URL(`../reference/forms/${name}`, import.meta.url));
}

const lines = gunzipSync(recorded("1.34-describe.jsonl.gz")).toString().trim().split("\n");
const described = lines.map((it) => JSON.parse(it)).find((it) => it.id.endsWith("cpu-and-memory"));

journey("describe output becomes objects in any editor, in two pastes", async (page, { url }) => {
  await visit(page, url);
  await paste(page, "Config", described.pod);
  await sees(page, ".evidence .funnel", "NodeResourcesFit");
  await sees(page, ".problems", "kubectl describe nodes");
  await editor(page, "Cluster").press("ControlOrMeta+End");
  await page.keyboard.insertText(described.nodes);
  await sees(page, ".answer .cause", "web");
  await show(page, "nodes");
  await sees(page, ".callout.good", "agrees, word for word");
  const text = await downloaded(page);
  assert.ok(text.includes("kind: Node") && !text.includes("Allocated resources"));
});

journey("undo brings a paste back, and a fix reads it again", async (page, { url }) => {
  await visit(page, url);
  await press(page, "New");
  await sees(page, ".results", "Paste your kubectl describe output");
  await paste(page, "Cluster", described.nodes);
  await sees(page, ".banner", /read \d+ nodes/);
  await editor(page, "Cluster").press("ControlOrMeta+z");
  await sees(page, ".problems", "not plain YAML");
  await press(page, "Read it");
  await sees(page, ".summary .facts", /\d+ nodes/);
});

journey("a message pasted with no editor in focus is drawn as a funnel", async (page, { url }) => {
  await visit(page, url);
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, "0/12 nodes are available: 1 Insufficient <b>cpu</b>.");
  await sees(page, ".evidence .funnel", /No reason given.*Insufficient <b>cpu<\/b>/);
  assert.equal(await page.locator(".tabs").count(), 0);
});

journey("a gzipped log is drawn as the cluster's own scores", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, recorded("1.34-scores.log.gz"), "scheduler.log.gz");
  await sees(page, ".evidence .scores", "from the cluster's log");
  await sees(page, ".evidence .score-bar", /worker-3.*882.*chosen/);
});

for (const name of ["cluster-info.tgz", "cluster-info.txt.gz"]) {
  journey(`${name} opens, and its missing claims are not blamed`, async (page, { url }) => {
    await visit(page, url);
    await openFile(page, recorded(name), name);
    await sees(page, ".problems", "this dump is partial");
    await sees(page, ".answer .cause", "cpu");
  });
}

journey("a fragment is wrapped and given nodes, a click each", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, "nodeSelector: {team: blue}\n");
  await press(page, "Wrap it in a Pod");
  await press(page, "Add three made-up nodes");
  await sees(page, ".summary .verdict", "Pending");
});

journey("describe output too large for the editors is read too", async (page, { url }) => {
  const [first] = described.nodes.split(/\n(?=Name:)/);
  const copy = (/** @type {unknown} */ _, /** @type {number} */ n) =>
    first.replace(/^Name: .*/, `Name: copy-${n}`).replaceAll("shop ", `shop-${n} `);
  const count = Math.ceil(2.1e6 / first.length);
  await visit(page, url);
  await openFile(page, Array.from({ length: count }, copy).join("\n"), "nodes.txt");
  await sees(page, ".summary .facts", `${count} nodes`);
});

journey("a folder gives its forms and documents, and nothing else", async (page, { url }) => {
  const folder = mkdtempSync(join(tmpdir(), "schedlab-"));
  mkdirSync(join(folder, "shop"));
  writeFileSync(join(folder, "nodes.txt"), described.nodes);
  writeFileSync(join(folder, "shop", "pod.txt"), described.pod);
  writeFileSync(join(folder, "README.md"), "[not: yaml");
  await visit(page, url);
  await press(page, "My cluster");
  await page.getByLabel("Open a folder").setInputFiles(folder);
  await sees(page, ".answer .cause", "web").finally(() => rmSync(folder, { recursive: true }));
});

journey("a large dump opens though its logs are not UTF-8", async (page, { url }) => {
  const log = `==== START logs for a ====\n${"caf\xe9\n".repeat(5e5)}==== END logs for a ====\n`;
  const dump = gunzipSync(recorded("cluster-info.txt.gz"));
  await visit(page, url);
  await openFile(page, Buffer.concat([dump, Buffer.from(log, "latin1")]), "dump.txt");
  await sees(page, ".answer .cause", "cpu");
});
