/** The files that are open, each in an editor of its own that holds its text and its history. */

import { history, isolateHistory } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { call } from "./api";
import { Signal } from "./signal";

/** A file as it is on disk. Its version is null if there is none. */
export interface Text {
  name: string;
  text: string;
  version: string | null;
  writable: boolean;
}

export class OpenFile {
  readonly editor: EditorView;

  constructor(
    public disk: Text,
    changed: () => void,
  ) {
    const listener = EditorView.updateListener.of((update) => update.docChanged && changed());
    const extensions = [history(), listener, EditorState.readOnly.of(!disk.writable)];
    this.editor = new EditorView({ doc: disk.text, extensions });
  }

  get name(): string {
    return this.disk.name;
  }

  get text(): string {
    return this.editor.state.doc.toString();
  }

  get unsaved(): boolean {
    return this.text !== this.disk.text;
  }

  /** As one step to undo, and changing only the stretch that differs, so that the cursor stays. */
  rewrite(text: string): void {
    const old = this.text;
    let [from, tail] = [0, 0];
    while (from < Math.min(old.length, text.length) && old[from] === text[from]) from++;
    while (tail < Math.min(old.length, text.length) - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const changes = { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
    if (old !== text) this.editor.dispatch({ changes, annotations: isolateHistory.of("full"), scrollIntoView: true });
  }
}

export class Files {
  readonly opened = new Signal<OpenFile[]>([]);
  /** The one in the editor. */
  readonly shown = new Signal<OpenFile | null>(null);
  /** Counts the changes of any file's text. */
  readonly edits = new Signal(0);

  constructor(
    readonly task: string,
    readonly folder: string,
  ) {}

  /** Unsaved text by the file's name, as Python's calls take it. */
  get drafts(): Record<string, string> {
    return Object.fromEntries(this.opened.value.filter((file) => file.unsaved).map(({ name, text }) => [name, text]));
  }

  async open(name: string): Promise<OpenFile> {
    const find = (wanted: string) => this.opened.value.find((file) => file.name === wanted);
    const disk = find(name)?.disk ?? (await call<Text>("open", { name }));
    const file = find(disk.name) ?? new OpenFile(disk, () => this.edits.value++);
    if (!find(disk.name)) this.opened.value = [...this.opened.value, file];
    return file;
  }

  /** Shows a file with a new text, unsaved and one undo away. */
  async rewrite(name: string, text: string): Promise<OpenFile> {
    const file = await this.open(name);
    this.shown.value = file;
    file.rewrite(text);
    return file;
  }

  async save(file: OpenFile): Promise<void> {
    const { name, text, disk } = file;
    const answer = await call<{ saved: boolean; disk: Text }>("save", { name, text, version: disk.version });
    if (!answer.saved) throw new Error(`${name} has changed on disk.`);
    file.disk = answer.disk;
  }
}
