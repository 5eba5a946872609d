/** A tab for each open file, and a menu of the others that the task uses or that lie beside it. */

import { make } from "../../dom";
import { call } from "../api";
import type { Files, OpenFile } from "../files";
import type { Task } from "../task";
import { ask, button, group, select } from "../widgets";
import type { Nearby } from "./names";

export function fileTabs({ files, checks }: Task): HTMLElement {
  const row = Object.assign(make("div", "tabs"), { role: "group", ariaLabel: "Open files" });
  const tabs = new Map<OpenFile, HTMLElement>();
  const mark = () => {
    for (const [file, tab] of tabs) {
      tab.classList.toggle("unsaved", file.unsaved);
      tab.firstElementChild!.ariaCurrent = file === files.shown.value ? "true" : null;
      tab.title = file.name + (file.unsaved ? " (unsaved)" : "");
    }
  };
  files.opened.watch((opened) => {
    for (const [file, tab] of tabs) if (!opened.includes(file) && tabs.delete(file)) tab.remove();
    for (const file of opened) if (!tabs.has(file)) tabs.set(file, row.appendChild(tabOf(file, files)));
    mark();
  });
  for (const cause of [files.edits, files.syncs, files.shown]) cause.watch(mark);
  files.shown.watch((file) => tabs.get(file!)?.scrollIntoView({ block: "nearest", inline: "nearest" }));

  // Scenes get a tab at once. Annotations are many, and wait in the menu.
  const offered = new Set<string>();
  checks.used.watch(async (used) => {
    for (const name of used.filter((it) => /\.xml$/i.test(it) && !offered.has(it))) {
      offered.add(name);
      await files.open(name);
    }
  });
  return row;
}

function tabOf(file: OpenFile, files: Files): HTMLElement {
  const name = file.name.split("/").at(-1)!;
  const tab = make(
    "span",
    "tab",
    button(name, () => Object.assign(files.shown, { value: file })),
  );
  if (file.name !== files.task)
    tab.append(
      Object.assign(
        button("×", () => close(file, files), "close"),
        { ariaLabel: `Close ${name}` },
      ),
    );
  return tab;
}

async function close(file: OpenFile, files: Files): Promise<void> {
  const choice = file.unsaved ? await ask(`Save ${file.name}?`, [], ["Save", "Discard", "Cancel"]) : "Discard";
  if (choice === "Save") await files.save(file);
  if (choice !== "Save" && choice !== "Discard") return;
  files.close(file);
  files.shown.value?.editor.focus();
}

export function fileMenu({ files, checks }: Task): HTMLElement {
  const menu = select([["", "Open…"]], async (name) => {
    menu.value = "";
    if (name) files.shown.value = await files.open(name);
  });
  const short = (name: string) => name.replace(/^(\w:)?\/.*\//, "…/");
  let listed = "";
  const fill = async () => {
    const { texts } = await call<Nearby>("nearby");
    const used = checks.used.value;
    if (listed === `${used} ${texts}`) return;
    listed = `${used} ${texts}`;
    const others = texts.filter((name) => !used.includes(name));
    menu.replaceChildren(menu.options[0], group("Used by the task", used, short), group("In its folder", others));
  };
  checks.used.watch(fill);
  for (const event of ["pointerenter", "focus"]) menu.addEventListener(event, fill);
  return Object.assign(menu, { ariaLabel: "Open a file" });
}
