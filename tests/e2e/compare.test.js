// Another release, another config, and the what-ifs.

import assert from "node:assert/strict";
import {
  documents,
  downloaded,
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

journey(
  "a comparison follows the release picker and travels in a link",
  async (page, { url, freshPage }) => {
    await visit(page, url);
    await openExample(page, "Bug from 1.33: an extender hides the load");
    await sees(page, ".compare h3", "1 pod moved");
    await press(page, "Share");
    await page.waitForURL(/#v1\./);
    const other = await freshPage();
    await visit(other, page.url());
    await sees(other, ".compare h3", "1 pod moved");
    await pick(other, "Kubernetes release", "1.31");
    await sees(other, ".compare h3", "Every pod ends alike");
  },
);

journey("a what-if is asked for and undone with the menus", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, documents([node("a"), node("b"), pod("web")]));
  await show(page, "compare");
  await pick(page, "Drain a node", "a");
  await settled(page);
  await sees(page, ".compare button", "Undo the what-if");
  await pick(page, "How many more fit", "default/web");
  await sees(page, ".compare .callout", "1 node(s) were unschedulable");
  await press(page, "Undo the what-if");
  await page.locator(".compare .callout").waitFor({ state: "detached" });
});

const deployment = (cpu) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: {
    selector: { matchLabels: { app: "web" } },
    template: { metadata: { labels: { app: "web" } }, spec: pod("web", cpu).spec },
  },
});

journey("drains add up, and a blocked one names its budget", async (page, { url }) => {
  const spec = { minAvailable: 1, selector: { matchLabels: { app: "web" } } };
  const budget = { kind: "PodDisruptionBudget", metadata: { name: "web" }, spec };
  await visit(page, url);
  await openFile(page, documents([node("a"), node("b"), deployment("1"), budget]));
  await show(page, "compare");
  for (const name of ["a", "b"]) {
    await pick(page, "Drain a node", name);
    await sees(page, ".answer .lead", new RegExp(`^Draining (a and )?${name} `));
    await settled(page);
  }
  assert.match(await downloaded(page), /drain: \["a", "b"\]/);
  await sees(page, ".summary .verdict", "is blocked: PodDisruptionBudget default/web");
  await press(page, "Ignore budgets");
  await sees(page, ".summary .verdict", "1 pod left Pending");
});

journey("a manifest is applied to the cluster, and that is undone", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, documents([node("a"), deployment("1")]));
  await sees(page, ".summary .verdict", "goes to node a");
  await openFile(page, documents([deployment("9")]), "web.yaml");
  await press(page, "Apply to this cluster");
  await sees(page, ".summary .verdict", "Deployment default/web is stuck in its rollout");
  await show(page, "compare");
  await press(page, "Undo the what-if");
  await sees(page, ".summary .verdict", "goes to node a");
});

journey("side B's own config is overwritten only after a question", async (page, { url }) => {
  await visit(page, url);
  await paste(page, "Config", "kind: Comparison\nconfig:\n  parallelism: 3\n");
  await sees(page, ".compare h3", "Every pod ends alike");
  for (const name of ["A copy of the config, to edit", "The default config"]) {
    page.once("dialog", (question) => question.dismiss());
    await press(page, name);
    assert.match(await downloaded(page), /parallelism: 3/);
  }
  page.once("dialog", (question) => question.accept());
  await press(page, "A copy of the config, to edit");
  assert.doesNotMatch(await downloaded(page), /parallelism: 3/);
});

journey("the release picker is there when the config is refused", async (page, { url }) => {
  const config =
    "apiVersion: kubescheduler.config.k8s.io/v1beta2\nkind: KubeSchedulerConfiguration";
  await visit(page, url);
  await openFile(page, `kind: Scenario\nkubernetes: 1.30\n---\n${config}`);
  await sees(page, ".problems .bad", "v1beta2");
  await sees(page, ".facts .picker", "Kubernetes 1.30");
  await pick(page, "Kubernetes release", "1.25");
  await sees(page, ".views:not(.stale) .grid", "NodeAffinity");
});
