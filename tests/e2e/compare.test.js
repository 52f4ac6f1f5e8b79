// Another release, another config, and the what-ifs.

import {
  documents,
  journey,
  node,
  openExample,
  openFile,
  pod,
  press,
  sees,
  settled,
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
    await other.getByLabel("Kubernetes release").selectOption("1.31");
    await sees(other, ".compare h3", "Every pod ends alike");
  },
);

journey("a what-if is asked for and undone with the menus", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, documents([node("a"), node("b"), pod("web")]));
  await press(page, "Compare");
  await page.getByLabel("Drain a node").selectOption("a");
  await settled(page);
  await sees(page, ".compare button", "Undo the what-if");
  await page.getByLabel("How many more fit").selectOption("default/web");
  await sees(page, ".compare .callout", "1 node(s) were unschedulable");
  await press(page, "Undo the what-if");
  await page.locator(".compare .callout").waitFor({ state: "detached" });
});
