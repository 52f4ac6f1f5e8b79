// Undo and redo, in the editors and after a button has edited them.

import { editor, journey, openExample, paste, press, sees, settled, visit } from "./site.js";

// The second is what a keyboard sends under Caps Lock.
const REDO_KEYS = ["ControlOrMeta+Shift+Z", "ControlOrMeta+Shift+z", "Control+y"];

for (const platform of ["Linux x86_64", "Win32"]) {
  journey(`each redo key brings typing back, on ${platform}`, async (page, { url }) => {
    await page.addInitScript((value) => {
      Object.defineProperty(navigator, "platform", { value });
    }, platform);
    await visit(page, url);
    await editor(page, "Config").press("ControlOrMeta+a");
    await page.keyboard.press("Backspace");
    for (const key of REDO_KEYS) {
      await sees(page, ".attempt .verdict", /^east-2 beats/);
      await page.keyboard.press("ControlOrMeta+z");
      await sees(page, ".attempt .verdict", /^east-1 beats/);
      await page.keyboard.press(key);
    }
    await sees(page, ".attempt .verdict", /^east-2 beats/);
  });
}

journey("each redo key brings a fix back, with no editor in focus", async (page, { url }) => {
  await visit(page, url);
  await openExample(page, "The message hides a second reason");
  await press(page, "Lower the cpu request of container app to 1400m");
  for (const key of REDO_KEYS) {
    await sees(page, ".verdict", "goes to worker-2");
    await page.keyboard.press("ControlOrMeta+z");
    await sees(page, ".verdict", "stays Pending");
    await page.keyboard.press(key);
  }
  await sees(page, ".verdict", "goes to worker-2");
});

journey("outside the editors, undo and redo go through them all in turn", async (page, { url }) => {
  await visit(page, url);
  await openExample(page, "The message hides a second reason");
  await paste(page, "Config", "# earlier");
  await settled(page);
  await press(page, "Lower the cpu request of container app to 1400m");
  await sees(page, ".verdict", "goes to worker-2");
  await page.keyboard.press("ControlOrMeta+z");
  await sees(page, ".verdict", "stays Pending");
  const comment = editor(page, "Config").getByText("# earlier");
  await comment.waitFor();
  await page.keyboard.press("ControlOrMeta+z");
  await comment.waitFor({ state: "detached" });
  await page.keyboard.press("Control+y");
  await comment.waitFor();
  await page.keyboard.press("Control+y");
  await sees(page, ".verdict", "goes to worker-2");
});
