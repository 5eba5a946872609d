/** Undo, redo and save for the file that is shown, by button, and by key from anywhere in the view. */

import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import { make } from "../../dom";
import type { Files } from "../files";
import { button } from "../widgets";

/** A save waits for `ready`. */
export function commands(files: Files, edited = files.shown, ready?: () => Promise<unknown>): HTMLElement {
  const shown = () => (edited.value ?? files.shown.value)!;
  const unsaved = () => files.opened.value.filter((file) => file.unsaved);
  const save = async (wanted = [shown()]) => {
    await ready?.();
    for (const file of wanted.filter((it) => it.unsaved)) await files.save(file);
  };
  const buttons = {
    undo: Object.assign(
      button("Undo", () => undo(shown().editor)),
      { title: "Ctrl+Z" },
    ),
    redo: Object.assign(
      button("Redo", () => redo(shown().editor)),
      { title: "Ctrl+Shift+Z" },
    ),
    save: Object.assign(
      button("Save", () => save(), "primary"),
      { title: "Ctrl+S" },
    ),
    all: Object.assign(
      button("Save all", () => save(unsaved())),
      { title: "Ctrl+Shift+S" },
    ),
  };
  const enable = () => {
    const { state } = shown().editor;
    buttons.undo.disabled = state.readOnly || !undoDepth(state);
    buttons.redo.disabled = state.readOnly || !redoDepth(state);
    buttons.save.disabled = !shown().unsaved;
    buttons.all.hidden = unsaved().every((file) => file === shown());
  };
  for (const cause of [files.edits, files.syncs, edited]) cause.watch(enable);

  const row = make("div", "row", ...Object.values(buttons));
  addEventListener("keydown", (event) => {
    const elsewhere = !row.offsetParent || document.querySelector("dialog[open]");
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.defaultPrevented || elsewhere) return;
    const key = event.key.toLowerCase();
    if (key === "s") save(event.shiftKey ? unsaved() : undefined);
    else if ((key === "z" || key === "y") && !hasOwnUndo(event.target)) {
      (key === "y" || event.shiftKey ? redo : undo)(shown().editor);
    } else return;
    event.preventDefault();
  });
  return row;
}

function hasOwnUndo(target: EventTarget | null): boolean {
  return target instanceof Element && target.matches("textarea, input:is(:not([type]), [type=text], [type=search])");
}
