// The service worker. It keeps one whole release, so that the site works offline after a first visit.
//
// The page itself is asked of the network first, so a new release shows at the next load. That release's worker then
// waits until no tab is left that may still want the old one's files.

/** `assemble.js` fills these in: the release's folder, and the files in it. */
declare const RELEASE: string;
declare const FILES: string[];

interface Lifetime extends Event {
  waitUntil(work: Promise<unknown>): void;
}

interface Fetching extends Event {
  readonly request: Request;
  respondWith(response: Promise<Response>): void;
}

const { registration, clients } = self as unknown as {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
};
// Several sites may share an origin, and with it the names of caches.
const PREFIX = `liftlab ${registration.scope} `;
const CACHE = PREFIX + RELEASE;
const PATIENCE_MS = 4000;

async function install(): Promise<void> {
  const page = await fetch("./", { cache: "no-cache" });
  if (!(await page.clone().text()).includes(RELEASE)) throw new Error("the page is of another release");
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES.map((file) => `${RELEASE}/${file}`));
  await cache.put("./", page);
}

async function activate(): Promise<void> {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await clients.claim();
}

async function freshPage(request: Request): Promise<Response> {
  try {
    return await fetch(request.url, { cache: "no-cache", redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
  } catch {
    return (await caches.match("./", { cacheName: CACHE })) ?? Response.error();
  }
}

addEventListener("install", (event) => {
  (event as Lifetime).waitUntil(install());
});
addEventListener("activate", (event) => {
  (event as Lifetime).waitUntil(activate());
});
addEventListener("fetch", (event) => {
  const fetching = event as Fetching;
  const { request } = fetching;
  const path = request.url.slice(registration.scope.length).split(/[?#]/)[0] ?? "";
  if (path === "" || path === "index.html") {
    fetching.respondWith(freshPage(request));
  } else if (path.startsWith("release-")) {
    // A folder is named for its contents, so a file in any cache is the right one.
    fetching.respondWith(caches.match(request).then((kept) => kept ?? fetch(request)));
  }
});

export {};
