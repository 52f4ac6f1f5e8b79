// Devices, feature gates and the releases that are written from source.

import { journey, openExample, sees, show, visit } from "./site.js";

journey("the Devices view names the constraint, and a fix mends the pod", async (page, { url }) => {
  await visit(page, url);
  await openExample(page, "A free GPU, a free NIC, and no allocation");
  await show(page, "devices");
  await sees(page, ".device-cause", /pcieRoot cannot be met.*held by default\/notebook/s);
  await sees(page, ".device-pool", "A notebook");
  await show(page, "triage");
  await page.getByRole("button", { name: /^Drop the constraint/ }).click();
  await sees(page, ".summary .verdict", "2 pods scheduled");
});

journey("a gate is turned off from the list beside the release", async (page, { url }) => {
  await visit(page, url);
  await openExample(page, "An 80 GB card is not 80Gi");
  await page.getByText("Feature gates", { exact: true }).click();
  await page.getByRole("checkbox", { name: /^DynamicResourceAllocation/ }).click();
  await sees(page, ".problems", "the feature gate DynamicResourceAllocation is off");
});
