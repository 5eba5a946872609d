/** The chosen action, which the timeline, the editor's cursor and `task.selected` all follow and all set. */

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, type ViewUpdate } from "@codemirror/view";
import type { Block } from "./checks";
import type { OpenFile } from "./files";
import { Signal } from "./signal";
import type { Task } from "./task";

const mark = StateEffect.define<[number, number] | null>();
const marked = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { changes, effects }) {
    const effect = effects.find((it) => it.is(mark));
    if (!effect) return marks.map(changes);
    const [from, to] = effect.value ?? [0, 0];
    return from < to ? Decoration.set(Decoration.mark({ class: "cm-chosen" }).range(from, to)) : Decoration.none;
  },
  provide: (field) => EditorView.decorations.from(field),
});

export class Selection {
  readonly block = new Signal<Block | null>(null);
  private readonly file: OpenFile;
  /** Whether the cursor has the say, as opposed to a click elsewhere. */
  private byCursor = false;

  constructor(private readonly task: Task) {
    this.file = task.files.find(task.files.task)!;
    const { editor } = this.file;
    const listener = EditorView.updateListener.of((update) => this.follow(update));
    editor.dispatch({ effects: StateEffect.appendConfig.of([marked, listener]) });
    task.selected.watch((step) => {
      if (step === (this.block.value?.step ?? null)) return;
      this.byCursor = false;
      this.block.value = this.ofStep(step);
    });
    task.checks.blocks.watch(() => this.set(this.byCursor ? this.at(editor.state.selection.main.from) : this.again()));
    this.block.watch((block) => editor.dispatch({ effects: mark.of(block?.span ?? null) }));
  }

  /** Selects its XML too. */
  choose(block: Block): void {
    this.byCursor = false;
    this.set(block);
    this.task.files.shown.value = this.file;
    const [anchor, head] = block.span;
    this.file.editor.dispatch({
      selection: { anchor, head },
      effects: EditorView.scrollIntoView(anchor, { yMargin: 60 }),
    });
    this.showMoment(block);
  }

  private set(block: Block | null): void {
    this.block.value = block;
    this.task.selected.value = block?.step ?? null;
  }

  private follow({ docChanged, changes, transactions, state }: ViewUpdate): void {
    for (const block of docChanged ? this.task.checks.blocks.value : []) {
      const [from, to] = [changes.mapPos(block.span[0], 1), changes.mapPos(block.span[1], -1)];
      block.span = [Math.min(from, to), to];
    }
    if (!transactions.some((it) => ["select", "input", "delete"].some((kind) => it.isUserEvent(kind)))) return;
    this.byCursor = true;
    const block = this.at(state.selection.main.from);
    if (block === this.block.value) return;
    this.set(block);
    if (block && !this.task.playing.value) this.showMoment(block);
  }

  /** That whose element holds the place, or else one on its line. Of repeats, the chosen one or the first. */
  private at(place: number): Block | null {
    const line = this.file.editor.state.doc.lineAt(place);
    const away = ({ span: [from, to] }: Block) => Math.max(from - place, place + 1 - to, 0);
    const near = this.task.checks.blocks.value.filter(({ span: [from, to] }) => from <= line.to && line.from < to);
    const least = Math.min(...near.map(away));
    const nearest = near.filter((block) => away(block) === least);
    const chosen = this.block.value;
    return nearest.find((it) => (it.step === null ? it === chosen : it.step === chosen?.step)) ?? nearest[0] ?? null;
  }

  /** The chosen one, among new blocks. */
  private again(): Block | null {
    const old = this.block.value;
    return old?.step === null ? this.at(old.span[0]) : this.ofStep(this.task.selected.value);
  }

  private ofStep(step: number | null): Block | null {
    return (step !== null && this.task.checks.blocks.value.find((block) => block.step === step)) || null;
  }

  /** When the hand takes hold, or the middle of a look or a wait. */
  private showMoment({ phases: [first] }: Block): void {
    this.task.playing.value = false;
    this.task.time.value = first.name === "reach" ? first.end : (first.start + first.end) / 2;
  }
}
