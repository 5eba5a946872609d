/** The files that are open, and their dealings with the disk. */

import { make } from "../dom";
import { call, Refusal } from "./api";
import { OpenFile, type Text } from "./open-file";
import { Signal } from "./signal";
import { ask, notify } from "./widgets";

export { OpenFile, type Text };

/** Milliseconds. */
const TYPING_PAUSE = 200;
export const CHOICES = ["Keep mine", "Take theirs"] as const;
export const CONFLICT = "Whichever version you don't choose is kept in a copy.";

export class Files {
  readonly opened = new Signal<OpenFile[]>([]);
  /** The one in the editor. */
  readonly shown = new Signal<OpenFile | null>(null);
  /** Counts the changes of any file's text. */
  readonly edits = new Signal(0);
  /** Follows `edits` once typing pauses, and counts changes on disk of what the task uses too. */
  readonly settled = new Signal(0);
  /** Counts the times that an open file was saved or found changed on disk. */
  readonly syncs = new Signal(0);
  /** The version that was last seen of each file that the task uses, meshes included. */
  used = new Map<string, string | null>();
  private settling: number | undefined;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    readonly task: string,
    readonly folder: string,
  ) {}

  /** Unsaved text by the file's name, as Python's calls take it. */
  get drafts(): Record<string, string> {
    return Object.fromEntries(this.opened.value.filter((file) => file.unsaved).map(({ name, text }) => [name, text]));
  }

  find(name: string): OpenFile | undefined {
    return this.opened.value.find((file) => file.name === name);
  }

  async open(name: string): Promise<OpenFile> {
    const disk = this.find(name)?.disk ?? (await call<Text>("open", { name }));
    const file = this.find(disk.name) ?? new OpenFile(disk, (typed) => this.changed(typed));
    if (!this.find(disk.name)) this.opened.value = [...this.opened.value, file];
    return file;
  }

  /** Whatever it has unsaved is dropped. */
  close(file: OpenFile): void {
    this.opened.value = this.opened.value.filter((other) => other !== file);
    if (this.shown.value === file) this.shown.value = this.opened.value[0];
    if (file.unsaved) this.changed(false);
    file.editor.destroy();
  }

  /** Shows a file with a new text, unsaved and one undo away. */
  async rewrite(name: string, text: string): Promise<OpenFile> {
    const file = await this.open(name);
    if (!file.disk.writable) throw new Refusal([{ message: `${name} is read-only.` }]);
    this.shown.value = file;
    file.rewrite(text);
    return file;
  }

  /** If the file has changed on disk, the user chooses. It throws if they don't. */
  async save(file: OpenFile): Promise<void> {
    await this.inTurn(() => this.write(file, file.disk.version));
    if (!file.theirs) notify(`Saved ${file.name}.`);
    while (file.theirs) {
      const choice = await ask(`${file.name} has changed on disk`, [make("p", "", CONFLICT)], [...CHOICES, "Cancel"]);
      if (!choice || choice === "Cancel") throw new Refusal([{ message: `${file.name} was not saved.` }]);
      await this.resolve(file, choice);
    }
  }

  resolve(file: OpenFile, choice: (typeof CHOICES)[number]): Promise<void> {
    return this.inTurn(async () => {
      const { name, text, theirs } = file;
      if (!theirs) return;
      const copy = await call<string>("set_aside", choice === "Keep mine" ? { name } : { name, text });
      if (choice === "Keep mine") await this.write(file, theirs.version);
      else file.adopt(theirs);
      this.syncs.value++;
      notify(`${choice === "Keep mine" ? "The other version" : "Your version"} is kept in ${copy}.`);
    });
  }

  /** Looks for changes on disk. */
  refresh(): Promise<void> {
    return this.inTurn(async () => {
      const opened = this.opened.value;
      const names = [...new Set([...opened.map((file) => file.name), ...this.used.keys()])];
      const answers = await call<(string | null)[]>("versions", { names });
      const versions = new Map(names.map((name, i) => [name, answers[i]]));
      const changed = opened.filter((file) => versions.get(file.name) !== (file.theirs ?? file.disk).version);
      const found = await Promise.allSettled(changed.map(({ name }) => call<Text>("open", { name })));
      for (const [name, version] of versions) {
        if (!this.used.has(name) || this.used.get(name) === version) continue;
        this.used.set(name, version);
        this.settle(0);
      }
      // Why one can't be opened is for the checks to say.
      for (const [i, disk] of found.entries()) if (disk.status === "fulfilled") changed[i].meet(disk.value);
      if (found.some(({ status }) => status === "fulfilled")) this.syncs.value++;
    });
  }

  private async write(file: OpenFile, version: string | null): Promise<void> {
    const { name, text } = file;
    const { saved, disk } = await call<{ saved: boolean; disk: Text }>("save", { name, text, version });
    if (!saved) file.meet(disk);
    else if (file.text === text) file.adopt(disk);
    else file.rebase(disk);
    if (saved && this.used.has(name)) this.used.set(name, disk.version);
    this.syncs.value++;
    if (!saved && disk.version === null) await this.write(file, null);
  }

  /** One at a time, so that a look at the disk never takes our own save for someone else's. */
  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.turn.then(work);
    this.turn = done.catch(() => {});
    return done;
  }

  private changed(typed: boolean): void {
    this.edits.value++;
    this.settle(typed ? TYPING_PAUSE : 0);
  }

  private settle(delay: number): void {
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.settled.value++, delay);
  }
}
