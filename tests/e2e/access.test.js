// The page without a mouse, and as assistive tools see it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { journey, openExample, press, sees, visit } from "./site.js";

const axe = await readFile(
  new URL("../../www/node_modules/axe-core/axe.min.js", import.meta.url),
  "utf8",
);

/** Presses Tab until the focus is on `text`, and then Enter. */
async function tabTo(page, text) {
  for (let presses = 0; presses < 200; presses++) {
    await page.keyboard.press("Tab");
    const focused = await page.evaluate(
      () => document.activeElement?.closest("button")?.textContent,
    );
    if (focused?.includes(text)) return page.keyboard.press("Enter");
  }
  assert.fail(`Tab never reaches ${text}`);
}

journey("the keyboard alone leads from the gallery to a fix and a link", async (page, { url }) => {
  await visit(page, url);
  await tabTo(page, "Examples");
  await tabTo(page, "The message hides a second reason");
  await sees(page, "button", "Lower the cpu request");
  await tabTo(page, "Lower the cpu request");
  await sees(page, ".summary .verdict", "goes to worker-2");
  await tabTo(page, "Compare");
  await tabTo(page, "The default config");
  await sees(page, ".compare h3", "Every pod ends alike");
  await tabTo(page, "Share");
  await page.waitForURL(/#v1\./);
});

journey("axe-core finds nothing serious in any view, light or dark", async (page, { url }) => {
  await visit(page, url);
  await page.evaluate(axe);
  const findings = [];
  const look = async (where) => {
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      const { violations } = await page.evaluate("axe.run({resultTypes: ['violations']})");
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      findings.push(
        ...serious.map(
          ({ id, nodes }) =>
            `${where}, ${colorScheme}: ${id} ${nodes[0].html} ${nodes[0].failureSummary}`,
        ),
      );
    }
  };
  for (const tab of ["Nodes", "Calls", "Describe", "Profile", "Timeline", "Cluster"]) {
    await press(page, tab);
    await page.locator(".views section").first().waitFor();
    await look(tab);
  }
  await openExample(page, "Spread or pack?");
  await sees(page, ".compare h3", "became schedulable");
  await look("Compare");
  assert.deepEqual(findings, []);
});
