// Starts ../service-worker, and says when it has found a version newer than this page.

const LOOK_AGAIN_MS = 60 * 60 * 1000;

const scope = new URL(".", import.meta.url).href;
const version = document.querySelector<HTMLMetaElement>("meta[name=version]")?.content;
const place = document.getElementById("new-version");

/** None over plain HTTP and in some private windows. A framed or sandboxed page keeps nothing. */
const workers: ServiceWorkerContainer | undefined =
  window === top && origin !== "null" ? navigator.serviceWorker : undefined;

// Added at once, since the browser may find the new version before the page has started.
workers?.addEventListener("message", ({ data }) => {
  const offer = document.querySelector<HTMLTemplateElement>("#offer-of-new-version")?.content;
  if (offer && data.scope === scope) {
    place?.replaceChildren(data.version === version ? "" : offer.cloneNode(true));
  }
});

// A reload saves the work first, or asks if it cannot.
place?.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement) location.reload();
});

/** Downloads the manual too, so it is for when the page has all that it needs itself. */
export function keepForOffline(): void {
  const look = () =>
    workers
      ?.register(`${scope}service-worker.js`, { updateViaCache: "none" })
      .then((registration) => registration.active && registration.update())
      // The page works without, and the next look tries again.
      .catch(() => {});
  look();
  setInterval(look, LOOK_AGAIN_MS);
  document.addEventListener("visibilitychange", () => document.hidden || look());
}
