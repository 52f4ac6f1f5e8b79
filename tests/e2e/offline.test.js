// The site without its host, and with a host that gets a new version.

import assert from "node:assert/strict";
import { cp, mkdtemp, readdir, readFile, rename, rm, truncate, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { launch, SITE, serve } from "./launch.js";
import { documents, editor, node, paste, pod, press, sees, settled, visit } from "./site.js";

const NEXT = "next-version";
const CLUSTER = documents([node("only"), pod("mine")]);

/** A test with a host of its own, which it may change or stop. */
function hosted(name, steps) {
  test(name, async (t) => {
    const folder = await mkdtemp(join(tmpdir(), "schedlab-"));
    t.after(() => rm(folder, { recursive: true }));
    await cp(SITE, folder, { recursive: true });
    const [{ url, close }, browser] = await Promise.all([serve(folder), launch()]);
    t.after(close);
    t.after(() => browser.close());
    const page = await (await browser.newContext()).newPage();
    const errors = [];
    page.context().on("weberror", (error) => errors.push(String(error.error())));
    await steps(page, { url, folder, stop: close });
    assert.deepEqual(errors, []);
  });
}

/** Visits the page, and waits until its own service worker has taken over. */
async function visitAndKeep(page, url) {
  await visit(page, url);
  await page.waitForFunction((script) => {
    const { controller } = navigator.serviceWorker;
    return controller?.scriptURL === script && controller.state === "activated";
  }, `${url}service-worker.js`);
}

/** Puts another version in `folder`, as a build would: its script has a new name. */
async function publish(folder, files = ["index.html", "service-worker.js"]) {
  const html = await readFile(join(folder, "index.html"), "utf8");
  const [, version] = html.match(/name="version" content="(\w+)"/);
  const script = (await readdir(folder)).find((name) => /^main-.*\.js$/.test(name));
  await rename(join(folder, script), join(folder, "main-NEXT.js"));
  for (const path of files.map((name) => join(folder, name))) {
    const text = await readFile(path, "utf8");
    await writeFile(path, text.replaceAll(version, NEXT).replaceAll(script, "main-NEXT.js"));
  }
}

const versionOf = (page) => page.locator("meta[name=version]").getAttribute("content");
const offer = (page) => page.getByText("A new version of schedlab is ready");
const comeBack = (page) => page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");

hosted("after one visit the page, links and the manual work offline", async (page, host) => {
  await visitAndKeep(page, host.url);
  assert(await offer(page).isHidden());
  host.stop();
  await page.reload();
  await settled(page);
  await paste(page, "Cluster", CLUSTER);
  await sees(page, ".verdict", "only");
  await press(page, "Share");
  await page.waitForURL(/#v1\./);
  const other = await page.context().newPage();
  await visit(other, page.url().replace("#", "index.html?from=chat#"));
  await sees(other, ".verdict", "only");
  await other.goto(`${host.url}manual/`);
  await other.locator("main a[href='fidelity.html']").click();
  await sees(other, "h1", "Fidelity");
});

hosted("an open page goes on, offers the new version, and keeps the work", async (page, host) => {
  await visitAndKeep(page, host.url);
  await publish(host.folder);
  await comeBack(page);
  await offer(page).waitFor();
  host.stop();
  assert.notEqual(await versionOf(page), NEXT);
  await paste(page, "Cluster", CLUSTER);
  await sees(page, ".verdict", "only");
  await page.keyboard.insertText(" # last words");
  await Promise.all([page.waitForEvent("load"), press(page, "Reload")]);
  await sees(page, ".verdict", "only");
  assert.equal(await versionOf(page), NEXT);
  assert.match(await editor(page, "Cluster").innerText(), /# last words/);
  assert(await offer(page).isHidden());
  assert.equal((await page.evaluate(() => caches.keys())).length, 1);
});

hosted("one reload brings a new build, with no offer of another", async (page, host) => {
  await visitAndKeep(page, host.url);
  await publish(host.folder);
  await page.addInitScript(() => {
    navigator.serviceWorker.addEventListener("message", () => (window.isTold = true));
  });
  await page.reload();
  assert.equal(await versionOf(page), NEXT);
  await page.waitForFunction(() => window.isTold);
  await settled(page);
  assert(await offer(page).isHidden());
});

const UNFINISHED = {
  "the old index.html": (folder) => publish(folder, ["service-worker.js"]),
  "a missing file": (folder) => publish(folder).then(() => rm(join(folder, "main-NEXT.js"))),
  "a cut file": (folder) => publish(folder).then(() => writeFile(join(folder, "main-NEXT.js"), "")),
};

for (const [flaw, upload] of Object.entries(UNFINISHED)) {
  hosted(`an upload with ${flaw} does not replace the kept version`, async (page, host) => {
    await visitAndKeep(page, host.url);
    await upload(host.folder);
    const outcome = await page.evaluate(async () => {
      const { installing } = await (await navigator.serviceWorker.ready).update();
      await new Promise((changed) => installing.addEventListener("statechange", changed));
      return installing.state;
    });
    assert.equal(outcome, "redundant");
    host.stop();
    await page.reload();
    await settled(page);
    assert.notEqual(await versionOf(page), NEXT);
  });
}

hosted("an engine that arrives cut short is reported, and fetched again", async (page, host) => {
  const name = (await readdir(host.folder)).find((it) => it.startsWith("worker_bg"));
  await truncate(join(host.folder, name), 200_000);
  await page.goto(host.url);
  await sees(page, ".banner", "it could not load");
  await cp(join(SITE, name), join(host.folder, name));
  await press(page, "Run again");
  await sees(page, ".verdict", "2 pods scheduled");
});

hosted("a copy inside another's folder leaves it alone", async (page, host) => {
  const [inner, innerUrl] = [await page.context().newPage(), `${host.url}preview/`];
  await cp(SITE, join(host.folder, "preview"), { recursive: true });
  await visitAndKeep(page, host.url);
  await visitAndKeep(inner, innerUrl);
  const version = await versionOf(inner);
  await publish(host.folder);
  await comeBack(page);
  await offer(page).waitFor();
  assert(await offer(inner).isHidden());
  host.stop();
  for (const tab of [page, inner]) {
    await tab.reload();
    await settled(tab);
  }
  assert.deepEqual([await versionOf(page), await versionOf(inner)], [NEXT, version]);
});

hosted("the page works where there are no service workers", async (page, host) => {
  await page.addInitScript(() => delete Navigator.prototype.serviceWorker);
  await visit(page, host.url);
  await sees(page, ".verdict", "2 pods scheduled");
});

hosted("the page works when its service worker cannot be had", async (page, host) => {
  await rm(join(host.folder, "service-worker.js"));
  await visit(page, host.url);
  await sees(page, ".verdict", "2 pods scheduled");
});
