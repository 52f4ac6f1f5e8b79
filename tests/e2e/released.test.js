// Links and saved work from the first release open whole, on the view that they were made in.

import assert from "node:assert/strict";
import { inflateSync } from "node:zlib";
import { downloaded, dump, journey, openFile, released, sees, visit } from "./site.js";

const CHOSEN = '[aria-pressed="true"]';

/** The tab of each case, and then what else it has to show. */
const VIEWS = {
  first: ["Describe", [".describe", "Successfully assigned default/old-pod to old-node"]],
  nodes: ["Nodes", [`.pod${CHOSEN}`, "web"], [`.score-bar${CHOSEN}`, "409"], [".steps", "cpu"]],
  calls: ["Calls", [`.pod${CHOSEN}`, "big"], [".message", "0/2 nodes are available"]],
  describe: ["Describe", [".describe", "Successfully assigned default/big to a"]],
  profile: ["Profile", [CHOSEN, "4 Call order"], [CHOSEN, "second"]],
  timeline: ["Timeline", [`.event-row${CHOSEN}`, "Pod default/web bound"]],
  cluster: ["Cluster", [".moment b", /^0s$/], [`.node-card ${CHOSEN}`, /^a$/]],
  compare: ["Compare", [".sides.head", "B · 1.29"]],
  dump: ["Describe", [".describe", "Successfully assigned default/wide to node-39"]],
};

for (const { name, fragment, ...storage } of released) {
  const { files } = JSON.parse(inflateSync(Buffer.from(fragment.slice(3), "base64url")).toString());

  /** @param {import("./site.js").Page} page */
  const isWhole = async (page) => {
    if (name === "dump") {
      await sees(page, ".problems .bad", 'the file "cluster.json", which is not open');
      await openFile(page, dump(), "cluster.json");
    }
    const [tab, ...parts] = VIEWS[name];
    await sees(page, `.tab${CHOSEN}`, tab);
    for (const [selector, text] of parts) await sees(page, selector, text);
    const text = await downloaded(page);
    for (const file of files) assert(text.includes(file.text), file.name);
  };

  journey(`released, ${name}: the link opens`, async (page, { url }) => {
    await visit(page, `${url}#${fragment}`);
    await isWhole(page);
  });

  for (const [area, items] of Object.entries(storage)) {
    journey(`released, ${name}: the work in ${area} opens`, async (page, { url }) => {
      await page.addInitScript(
        ([area, items]) => Object.assign(globalThis[area], items),
        [area, items],
      );
      await visit(page, url);
      await isWhole(page);
    });
  }
}
