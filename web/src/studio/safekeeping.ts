/** Keeps unsaved text in the browser's storage, so that it outlasts the page and the server.
 *
 * Each page writes under an id of its own and holds a lock of that name, so two tabs never write over each other.
 * A new page takes over what belongs to pages that are gone.
 */

import { call, Refusal } from "./api";
import type { Files } from "./files";
import { notify } from "./widgets";

interface Draft {
  name: string;
  text: string;
  /** The one on disk that it began from. */
  version: string | null;
  owner: string;
  time: number;
}

/** Milliseconds that a page which is being reloaded gets to let go of its lock, and that the new one holds back for it. */
const [HANDOVER, HOLD_BACK] = [10_000, 500];
const owner = crypto.randomUUID();

export async function keepDrafts(files: Files): Promise<void> {
  const prefix = `actioncap draft ${JSON.stringify(files.folder)} `;
  let [kept, safe] = [new Set<string>(), true];
  const keep = () => {
    const unsaved = files.opened.value.filter((file) => file.edited || file.deleted);
    const keys = unsaved.map(({ name }) => `${prefix}${owner} ${name}`);
    try {
      for (const key of kept) if (!keys.includes(key)) localStorage.removeItem(key);
      kept = new Set(keys);
      for (const [i, { name, text, disk }] of unsaved.entries()) {
        const draft: Draft = { name, text, version: disk.version, owner, time: Date.now() };
        localStorage.setItem(keys[i], JSON.stringify(draft));
      }
      safe = true;
    } catch {
      if (safe) notify(Error("This browser can't keep your unsaved text. Save before you close the page."));
      safe = false;
    }
    return safe;
  };
  for (const cause of [files.edits, files.syncs]) cause.watch(keep);
  addEventListener("beforeunload", (event) => safe || event.preventDefault());
  navigator.locks?.request(owner, () => new Promise(() => {})).catch(() => {});

  for (const [key, draft] of stored(prefix)) {
    let restoring: Promise<void> | undefined;
    const restore = async () => {
      const latest = localStorage.getItem(key);
      if (latest === null || !(await restored(files, JSON.parse(latest)))) return;
      localStorage.removeItem(key);
      keep();
    };
    const handedOver = onceGone(draft.owner, () => (restoring = restore()));
    await Promise.race([handedOver, new Promise((resolve) => setTimeout(resolve, HOLD_BACK))]);
    await restoring;
  }
}

/** The newest first. */
function stored(prefix: string): [string, Draft][] {
  try {
    const entries = Object.entries(localStorage).filter(([key]) => key.startsWith(prefix));
    const drafts = entries.map(([key, value]): [string, Draft] => [key, JSON.parse(value)]);
    return drafts.filter(([, draft]) => draft.owner !== owner).sort(([, a], [, b]) => b.time - a.time);
  } catch {
    return [];
  }
}

async function onceGone(page: string, work: () => Promise<void>): Promise<void> {
  try {
    await navigator.locks.request(page, { signal: AbortSignal.timeout(HANDOVER) }, work);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

async function restored(files: Files, { name, text, version }: Draft): Promise<boolean> {
  try {
    const file = await files.open(name);
    const disk = file.disk;
    if (text === file.text) return true;
    if (file.edited) {
      notify(`Unsaved text from another tab is kept in ${await call<string>("set_aside", { name, text })}.`);
      return true;
    }
    if (disk.version !== null && disk.version !== version) [file.disk, file.theirs] = [{ ...disk, version }, disk];
    file.rewrite(text, { reveal: false });
    notify(`Your unsaved changes to ${name} are back.`);
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false; // it stays stored, for a task that may open that file
    throw error;
  }
}
