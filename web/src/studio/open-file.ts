/** A file in an editor of its own, which holds its text and its history. */

import { history, isolateHistory } from "@codemirror/commands";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

/** A file as it is on disk. Its version is null if there is none. */
export interface Text {
  name: string;
  text: string;
  version: string | null;
  writable: boolean;
}

const access = new Compartment();

export class OpenFile {
  readonly editor: EditorView;
  /** What is on disk, if that has changed under unsaved text. `disk` is then what the text began from. */
  theirs: Text | null = null;
  /** Whether it has gone from the disk since it was opened. */
  deleted = false;

  constructor(
    public disk: Text,
    changed: (typed: boolean) => void,
  ) {
    const listener = EditorView.updateListener.of(({ docChanged, transactions }) => {
      if (docChanged) changed(transactions.some((it) => it.isUserEvent("input") || it.isUserEvent("delete")));
    });
    const extensions = [history(), listener, access.of(EditorState.readOnly.of(!disk.writable))];
    this.editor = new EditorView({ doc: disk.text, extensions });
  }

  get name(): string {
    return this.disk.name;
  }

  get text(): string {
    return this.editor.state.doc.toString();
  }

  get edited(): boolean {
    return this.theirs !== null || this.text !== this.disk.text;
  }

  get unsaved(): boolean {
    return this.edited || (this.disk.version === null && this.text !== "");
  }

  /** As one step to undo, and changing only the stretch that differs, so that the cursor stays. */
  rewrite(text: string, { reveal = true } = {}): void {
    const old = this.text;
    let [from, tail] = [0, 0];
    while (from < Math.min(old.length, text.length) && old[from] === text[from]) from++;
    while (tail < Math.min(old.length, text.length) - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const changes = { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
    const effects = reveal ? EditorView.scrollIntoView(from) : [];
    if (old !== text) this.editor.dispatch({ changes, annotations: isolateHistory.of("full"), effects });
  }

  /** Count changes from this version on. */
  rebase(disk: Text): void {
    [this.disk, this.theirs, this.deleted] = [disk, null, false];
    this.editor.dispatch({ effects: access.reconfigure(EditorState.readOnly.of(!disk.writable)) });
  }

  adopt(disk: Text): void {
    this.rebase(disk);
    this.rewrite(disk.text, { reveal: false });
  }

  /** Follow what is on disk now, unless that would lose something. */
  meet(disk: Text): void {
    if (disk.version === this.disk.version) this.theirs = null;
    else if (disk.version === null)
      [this.disk, this.theirs, this.deleted] = [{ ...this.disk, version: null }, null, true];
    else if (!this.edited || disk.text === this.text) this.adopt(disk);
    else if (disk.text === this.disk.text && !this.theirs) this.rebase(disk);
    else this.theirs = disk;
  }
}
