// Links and saved work from the first release open whole, on the view that they were made in.

import assert from "node:assert/strict";
import { inflateSync } from "node:zlib";
import { downloaded, dump, journey, openFile, released, sees, VIEWS, visit } from "./site.js";

const CHOSEN = '[aria-pressed="true"]';

/** The tab of each case, and then what else it has to show. */
const CASES = {
  first: ["describe", [".describe", "Successfully assigned default/old-pod to old-node"]],
  nodes: ["nodes", [`.pod${CHOSEN}`, "web"], [".score-bar:has(.picked)", "409"], [".steps", "cpu"]],
  calls: ["calls", [`.pod${CHOSEN}`, "big"], [".message", "0/2 nodes are available"]],
  describe: ["describe", [".describe", "Successfully assigned default/big to a"]],
  profile: ["profile", [CHOSEN, "4 Final order"], [CHOSEN, "second"]],
  timeline: ["timeline", [`.event-row${CHOSEN}`, "Pod default/web bound"]],
  cluster: ["cluster", [".moment b", /^0s$/], [`.node-card ${CHOSEN}`, /^a$/]],
  compare: ["compare", [".sides.head", "B · 1.29"]],
  dump: ["describe", [".describe", "Successfully assigned default/wide to node-39"]],
};

for (const { name, fragment, ...storage } of released) {
  const { files } = JSON.parse(inflateSync(Buffer.from(fragment.slice(3), "base64url")).toString());

  /** @param {import("./site.js").Page} page */
  const isWhole = async (page) => {
    if (name === "dump") {
      await sees(page, ".problems .bad", 'the file "cluster.json", which is not open');
      await openFile(page, dump(), "cluster.json");
    }
    const [tab, ...parts] = CASES[name];
    await sees(page, `.tab${CHOSEN}`, VIEWS[tab]);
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
