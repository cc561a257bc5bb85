// Texts that are too large for the tab's own storage. Each is written once under a new key, so tabs cannot overwrite
// each other's.
import { createStore, delMany, get, keys, set } from "idb-keyval";

const KEPT = 16;
const store = () => createStore("liftlab", "shelf");

/** A key has a kind, a slash and the time, so the oldest of a kind sort first, and go when there are too many. */
export async function shelve(key: string, text: string): Promise<void> {
  const shelf = store();
  await set(key, text, shelf);
  const kind = key.slice(0, key.indexOf("/"));
  const known = (await keys<string>(shelf)).filter((other) => other.startsWith(kind) && other !== key);
  await delMany(known.slice(0, Math.max(0, known.length + 1 - KEPT)), shelf);
}

export async function unshelve(key: string): Promise<string | undefined> {
  return get<string>(key, store());
}
