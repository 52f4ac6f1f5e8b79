// Real input goes in, and nothing sensitive comes out in a link.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { inflateSync } from "node:zlib";
import { documents, journey, node, openFile, pod, press, sees, settled, visit } from "./site.js";

const secret = { apiVersion: "v1", kind: "Secret", stringData: { password: "hunter2" } };
const container = { name: "app", env: [{ name: "TOKEN", value: "hunter2" }] };
const deployment = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: { replicas: 2, template: { spec: { containers: [container] } } },
};
const sensitive = documents([secret, node("a"), deployment]);

/** @param {import("./site.js").Page} page */
const linked = (page) =>
  inflateSync(Buffer.from(page.url().split("#v1.")[1] ?? "", "base64url")).toString();

journey("a link leaves secrets out unless asked", async (page, { url, freshPage }) => {
  await visit(page, url);
  await openFile(page, sensitive);
  await sees(page, ".pod", "web-");
  await press(page, "Share");
  await sees(page, ".banner", "1 Secret, 1 env value");
  assert.doesNotMatch(linked(page), /hunter2/);
  await page.getByText("Show exactly what the link holds").click();
  await sees(page, ".sharing pre", "kind: Deployment");
  const held = JSON.parse(linked(page)).files.map((file) => file.text);
  assert.equal(await page.locator(".sharing pre").textContent(), held.join(""));

  const other = await freshPage();
  await visit(other, page.url());
  const pods = await page.locator(".pod").allInnerTexts();
  assert.deepEqual(await other.locator(".pod").allInnerTexts(), pods);

  await page.reload();
  await settled(page);
  await sees(page, '[data-pane="Cluster"] .cm-line', "hunter2");
  await press(page, "Share");
  await press(page, "Link to the text as it is");
  await sees(page, ".banner", "all the text");
  assert.match(linked(page), /hunter2/);
});

journey("a long link comes with the offer of a file", async (page, { url }) => {
  const pods = Array.from({ length: 600 }, (_, n) => pod(`p${Math.sin(n) ** 2}`, "1m"));
  await visit(page, url);
  await openFile(page, documents([secret, node("a"), ...pods]));
  await sees(page, ".problems", "1 Secret");
  await press(page, "Share");
  const download = page.waitForEvent("download");
  await press(page, "Save as a file instead");
  const saved = await readFile(await (await download).path(), "utf8");
  assert.equal(saved.match(/"kind":"Pod"/g)?.length, 600);
  assert.doesNotMatch(saved, /hunter2/);
});

journey("text that cannot be cleaned is not shared", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, "kind: Secret\ndata: [hunter2");
  await sees(page, ".problems", "yaml:");
  await press(page, "Share");
  await sees(page, ".banner", /Nothing was shared.*line 2 of the cluster editor/);
  assert.equal(page.url(), url);
});

journey("a pod that a fix has mended gets no alarm about its old status", async (page, { url }) => {
  const message = "0/1 nodes are available: 1 Insufficient cpu.";
  const conditions = [{ type: "PodScheduled", status: "False", message }];
  await visit(page, url);
  await openFile(page, documents([node("a"), { ...pod("huge", "5"), status: { conditions } }]));
  await sees(page, ".callout.warn", "own status differs");
  await page.locator(".fixes button").first().click();
  await sees(page, ".recorded summary", "own status has it Pending");
  assert.equal(await page.locator(".attempt .callout.warn").count(), 0);
  assert.equal(await page.locator(".recorded .message").isVisible(), false);
});

journey("nodes with different taints are different causes", async (page, { url }) => {
  const tainted = (name) => ({
    ...node(name),
    spec: { taints: [{ key: name, effect: "NoSchedule" }] },
  });
  await visit(page, url);
  await openFile(page, documents([tainted("gpu"), tainted("spot"), pod("web")]));
  await sees(page, ".cause", "taint gpu:NoSchedule");
  await sees(page, ".cause", "taint spot:NoSchedule");
});

journey("the page offers the command that gathers a cluster", async (page, { url }) => {
  await visit(page, url);
  await press(page, "My cluster");
  await sees(page, "dialog pre", /^kubectl get -A -o json nodes,\S+ > cluster\.json$/);
});

journey("one click upgrades an old config, and one binds a claim", async (page, { url }) => {
  const score = {
    disabled: [{ name: "NodeResourcesLeastAllocated" }],
    enabled: [{ name: "NodeResourcesMostAllocated" }],
  };
  const config = {
    apiVersion: "kubescheduler.config.k8s.io/v1beta1",
    kind: "KubeSchedulerConfiguration",
    profiles: [{ plugins: { score } }],
  };
  const volumeClaimTemplates = [{ metadata: { name: "data" } }];
  const set = {
    ...deployment,
    kind: "StatefulSet",
    spec: { ...deployment.spec, volumeClaimTemplates },
  };
  await visit(page, url);
  await openFile(page, documents([config, node("a"), set]));
  await press(page, "Upgrade the config");
  await sees(page, '[data-pane="Config"] .cm-line', "type: MostAllocated");
  await press(page, "Bind the claims");
  await sees(page, ".summary", "2 pods scheduled");
});
