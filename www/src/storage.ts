// Saved work and its dumps, in IndexedDB. src/ui/state/saved_work.rs has the whole format.

import { type DBSchema, openDB } from "idb";

interface Version {
  id: string;
  saved_at: number;
}

interface Work {
  version: Version;
}

interface Schema extends DBSchema {
  work: { key: [string, number]; value: Work };
  dumps: { key: string; value: File };
}

const LOCAL_STORAGE_PREFIX = "schedlab.draft.v1.";

const keyOf = ({ id, saved_at }: Version): [string, number] => [id, saved_at];

const database = (async () =>
  openDB<Schema>("schedlab", 1, {
    upgrade(created) {
      created.createObjectStore("work", { keyPath: ["version.id", "version.saved_at"] });
      created.createObjectStore("dumps");
    },
  }))();
// Where storage is turned off, each use reports it.
database.catch(() => {});

/** The work that the first release saved in localStorage, and that has not been moved yet. */
function workInLocalStorage(): Work[] {
  const parse = (key: string): Work[] => {
    try {
      const work = JSON.parse(localStorage.getItem(key) ?? "");
      return work.version.id ? [work] : [];
    } catch {
      return [];
    }
  };
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(LOCAL_STORAGE_PREFIX))
    .flatMap(parse);
}

/**
 * Stores `work`, if any, and deletes the versions in `replaced`: both or neither. It reads nothing
 * and commits at once, so it also completes when the tab is closing.
 */
async function write(work: Work | undefined, replaced: Version[]): Promise<void> {
  const transaction = (await database).transaction("work", "readwrite");
  const { store } = transaction;
  const requests = [...replaced.map((it) => store.delete(keyOf(it))), work && store.put(work)];
  transaction.commit();
  await Promise.all([...requests, transaction.done]);
  for (const { id } of replaced) localStorage.removeItem(LOCAL_STORAGE_PREFIX + id);
}

/** Work that cannot be moved to IndexedDB stays in localStorage, and is listed from there. */
async function allWork(): Promise<Work[]> {
  await Promise.allSettled(workInLocalStorage().map((work) => write(work, [work.version])));
  const stored = await database.then((it) => it.getAll("work")).catch(() => []);
  return [...stored, ...workInLocalStorage()];
}

async function putDump(key: string, file: File): Promise<void> {
  await (await database).put("dumps", file, key);
}

/** Fails unless the dump is there and can be read. */
async function getDump(key: string): Promise<File> {
  const file = await (await database).get("dumps", key);
  if (!file) throw new Error("not stored");
  // A private window keeps only a reference to the file on disk, which may have changed.
  await file.slice(0, 1).arrayBuffer();
  return file;
}

async function deleteDump(key: string): Promise<void> {
  await (await database).delete("dumps", key);
}

async function allDumps(): Promise<{ key: string; name: string; bytes: number }[]> {
  const { store } = (await database).transaction("dumps");
  const [keys, files] = await Promise.all([store.getAllKeys(), store.getAll()]);
  return files.map(({ name, size }, n) => ({ key: keys[n], name, bytes: size }));
}

export const storage = { write, allWork, putDump, getDump, deleteDump, allDumps };
