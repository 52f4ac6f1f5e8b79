// Keeps one whole version of the site for use offline. ../src/offline.ts is the page's side.
//
// Pages come from the network while there is one, so a reload always brings the newest version.
// The files that a page names are named by their content, so versions cannot mix.

export {};

declare const self: ServiceWorkerGlobalScope;
// From bundle.js. A file has an `integrity` if it is named by its content.
declare const VERSION: string;
declare const FILES: { path: string; integrity?: string }[];

/** How long a page may keep the user waiting before its kept copy is shown. */
const PATIENCE_MS = 3000;

const { scope } = self.registration;
/** Caches belong to the origin, which may hold other copies of the site. */
const CACHE_PREFIX = `schedlab ${scope} `;
const cacheName = CACHE_PREFIX + VERSION;

/** Fails unless the host has all of this version, which it may not during an upload. */
async function keepFiles(): Promise<void> {
  const cache = await caches.open(cacheName);
  const requests = FILES.map(
    ({ path, integrity }) => new Request(path, integrity ? { integrity } : { cache: "no-cache" }),
  );
  await cache.addAll(requests);
  const page = await (await cache.match("index.html"))?.text();
  if (!page?.includes(VERSION)) throw new Error("index.html is of another version");
}

/** An open page has loaded all its files, and so does not miss the older cache. */
async function takeOver(): Promise<void> {
  const names = await caches.keys();
  const older = names.filter((name) => name.startsWith(CACHE_PREFIX) && name !== cacheName);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
  for (const page of await self.clients.matchAll()) page.postMessage({ scope, version: VERSION });
}

async function kept(path: string): Promise<Response | undefined> {
  const response = await caches.match(path, { cacheName, ignoreVary: true }).catch(() => undefined);
  // Some hosts redirect index.html to its folder, and a navigation refuses such a response.
  return response?.redirected ? new Response(response.body, response) : response;
}

async function keptFirst(request: Request, path: string): Promise<Response> {
  return (await kept(path)) ?? fetch(request);
}

async function networkFirst(request: Request, path: string): Promise<Response> {
  const fresh = fetch(request, { cache: "no-cache" });
  const tooSlow = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh.catch(() => undefined), tooSlow]);
  return response && response.status < 500 ? response : ((await kept(path)) ?? fresh);
}

self.addEventListener("install", (event) => {
  event.waitUntil(keepFiles().then(() => self.skipWaiting()));
});

self.addEventListener("activate", (event) => event.waitUntil(takeOver()));

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.replace(/[?#].*/, "").replace(/\/$/, "/index.html");
  const file = FILES.find(({ path }) => scope + path === address);
  if (file && request.method === "GET") {
    event.respondWith((file.integrity ? keptFirst : networkFirst)(request, file.path));
  }
});
