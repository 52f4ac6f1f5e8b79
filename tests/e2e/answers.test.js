// Triage, maintenance, capacity and the sweep, each from a blank tab.

import assert from "node:assert/strict";
import { documents, journey, node, openFile, pick, pod, press, sees, show, visit } from "./site.js";

/** @param {string} name @param {string} zone */
const pooled = (name, zone) => {
  const it = node(name);
  Object.assign(it.metadata.labels, { pool: "general", "topology.kubernetes.io/zone": zone });
  return it;
};
const nodes = [pooled("a", "east"), pooled("b", "west")];

/** @param {number} replicas @param {string} cpu */
const web = (replicas, cpu, more = {}) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: {
    replicas,
    selector: { matchLabels: { app: "web" } },
    template: { metadata: { labels: { app: "web" } }, spec: { ...pod("web", cpu).spec, ...more } },
  },
});

journey("a dump with Pending pods opens on triage, whose fix mends them", async (page, { url }) => {
  const owner = web(2, "1", { nodeSelector: { pool: "genral" } });
  const conditions = [{ type: "PodScheduled", status: "False", message: "0/2 nodes" }];
  const pods = ["web-0", "web-1"].map((name) => ({
    ...pod(name),
    metadata: { name, labels: { app: "web" } },
    spec: owner.spec.template.spec,
    status: { conditions },
  }));
  await visit(page, url);
  await openFile(page, documents([...nodes, { ...owner, kind: "ReplicaSet" }, ...pods]));
  await sees(page, ".answer .cause h4", "web ×2: no node has pool=genral");
  await sees(page, ".answer .callout", "own status differs from ours for default/web-0");
  await page.locator(".fixes summary").first().click();
  await sees(page, ".fixes pre", "kubectl patch replicaset/web");
  await press(page, "Select pool=general");
  await sees(page, ".answer .lead", "No pod is Pending");
});

journey("a roll is blocked until it has a surge", async (page, { url }) => {
  const spec = { maxUnavailable: 1, selector: { matchLabels: { app: "web" } } };
  const budget = { kind: "PodDisruptionBudget", metadata: { name: "web" }, spec };
  await visit(page, url);
  await openFile(page, documents([...nodes, web(4, "2"), budget]));
  await show(page, "maintenance");
  await press(page, "Can I roll every node?");
  await sees(page, ".answer td", "blocked by budget default/web");
  assert.equal(await page.locator(".tile.warn").count(), 2);
  await page.locator(".tile.warn").first().click();
  await sees(page, ".results", /is blocked: PodDisruptionBudget.*healthy pod/);
  await press(page, "Undo the what-if");
  await show(page, "maintenance");
  await page.getByLabel("Surge").fill("1");
  await press(page, "Can I roll every node?");
  await sees(page, ".answer .lead", "Each of the 2 nodes can be rolled");
  await press(page, "Can I lose any zone?");
  await sees(page, ".answer td", "strands 2 pods");
});

journey("capacity counts new nodes, and a sweep sets a weight", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, documents([...nodes, web(7, "2")]));
  await show(page, "capacity");
  await sees(page, ".answer .lead", "need 2 more nodes");
  await show(page, "compare");
  await pick(page, "A plugin's weight", "NodeResourcesFit");
  await page.locator(".sweep .weight", { hasText: "×20" }).click();
  await sees(page, '.sweep .weight[aria-pressed="true"]', "×20");
});
