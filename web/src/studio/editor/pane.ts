/** The text of the task and its files, with tabs above it and messages below. */

import { StateEffect } from "@codemirror/state";
import { make } from "../../dom";
import { CHOICES, CONFLICT, type Files, type OpenFile } from "../files";
import type { Task } from "../task";
import { button } from "../widgets";
import { commands } from "./commands";
import { messageList } from "./messages";
import { setup } from "./setup";
import { fileMenu, fileTabs } from "./tabs";

export function editorPane(element: HTMLElement, task: Task): void {
  const { files, checks } = task;
  const sheet = make("div", "sheet");
  // For each editor that has been set up, where it was scrolled to when it was last shown.
  const scrolls = new WeakMap<OpenFile, StateEffect<unknown> | null>();
  files.opened.watch((opened) => {
    for (const file of opened.filter((it) => !scrolls.has(it))) {
      file.editor.dispatch({ effects: StateEffect.appendConfig.of(setup(file, checks)) });
      scrolls.set(file, null);
    }
  });
  let before: OpenFile | null = null;
  files.shown.watch((file) => {
    if (before) scrolls.set(before, before.editor.scrollSnapshot());
    before = file;
    if (file) sheet.replaceChildren(file.editor.dom);
    file?.editor.dispatch({ effects: scrolls.get(file) ?? [] });
  });
  const tools = make("div", "toolbar", fileMenu(task), commands(files));
  element.append(tools, fileTabs(task), banner(files), sheet, messageList(task));
}

/** Says how a file stands with the disk, if that is out of the ordinary. */
function banner(files: Files): HTMLElement {
  const element = Object.assign(make("div", "banner row"), { role: "status" });
  const show = () => {
    const contested = [files.shown.value!, ...files.opened.value].find((file) => file.theirs);
    const news = contested ? `${contested.name} has changed on disk. ${CONFLICT}` : standing(files.shown.value!);
    const choices = contested ? CHOICES.map((choice) => button(choice, () => files.resolve(contested, choice))) : [];
    element.replaceChildren(make("p", "", news), ...choices);
    element.classList.toggle("urgent", Boolean(contested) || files.shown.value!.deleted);
    element.hidden = !news;
  };
  for (const cause of [files.syncs, files.shown, files.opened]) cause.watch(show);
  return element;
}

function standing({ deleted, disk }: OpenFile): string {
  if (!disk.writable) return "This file is read-only here. To change a library object, copy it beside the scene.";
  if (deleted) return "This file has been deleted or moved. Save to write it again.";
  return disk.version === null ? "This file is new. It is written when you save it." : "";
}
