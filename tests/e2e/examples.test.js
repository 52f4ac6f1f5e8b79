// The gallery, and what becomes of an example's expectations when its advice is followed.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { readGallery } from "../../www/gallery.js";
import { axeFindings, journey, openFile, press, sees, visit } from "./site.js";

const tour = await readFile(new URL("../../scenarios/01-first-tour.yaml", import.meta.url), "utf8");
const advised = tour.replace("weight: 3", "weight: 1");

journey("examples are listed by subject, and a search narrows them", async (page, { url }) => {
  const gallery = await readGallery();
  await visit(page, url);
  await press(page, "Examples");
  await sees(page, "dialog [role=status]", `${gallery.length} examples`);
  const subjects = [...new Set(gallery.map((example) => example.subject))];
  assert.deepEqual(await page.locator(".gallery h3").allTextContents(), subjects);
  assert.deepEqual(await axeFindings(page), []);

  const search = page.locator("dialog input:focus");
  await search.fill("PREEMPTION poddisruptionbudget");
  await sees(page, "dialog [role=status]", /^1 example$/);
  const found = await page.locator(".gallery :is(h3, strong)").allTextContents();
  assert.deepEqual(found, ["Priority and preemption", "Budgets come before priority"]);
  await search.fill("zebra");
  await sees(page, "dialog [role=status]", "No example");
});

journey("an example's advice brings a change, not a failure", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, advised);
  await sees(page, ".tick", "default/web-1 changed: was on east-1, now on east-2");
  assert.equal(await page.locator(".tick .bad").count(), 0);
});

journey("an expectation that the user wrote in an example still fails", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, advised.replace("web-1, node: east-1", "web-1, node: west-1"));
  await sees(page, ".tick:has(.bad)", "default/web-1 should be on west-1, but is on east-2");
});

journey("under another title, every expectation is the user's", async (page, { url }) => {
  await visit(page, url);
  await openFile(page, advised.replace("A first tour", "Mine"));
  await sees(page, ".tick:has(.bad)", "default/web-1 should be on east-1, but is on east-2");
});
