/** Runs a study and shows its results; exports the motion. */

import { make } from "../../dom";
import { call, Refusal } from "../api";
import type { View } from "../shell";
import { Signal } from "../signal";
import { emptyState, select } from "../widgets";
import { exportForm } from "./export";
import { type Choices, studyForm } from "./order";
import { playerOf, type Results, resultsOf } from "./results";

export const studyView: View = (element, task) => {
  const choices = new Signal<Choices>({ scenes: [], tables: [], studies: [] });
  const [content, folders, play] = [make("div", "content"), select([], open), playerOf(task)];
  const toolbar = make("div", "toolbar", make("label", "row", "Results in", folders));
  let opened: string | null = null;
  let shown = "";

  async function open(folder: string): Promise<void> {
    opened = folder;
    list();
    const found = await call<Results>("study_results", { folder }).catch((error) =>
      error instanceof Refusal ? error.message : Promise.reject(error),
    );
    // The same results keep their scene, their order and their place in the list.
    if (opened !== folder || shown === JSON.stringify(found)) return;
    shown = JSON.stringify(found);
    content.replaceChildren(
      typeof found === "string"
        ? emptyState("These results can't be read", found)
        : resultsOf(found, task.files.task, play),
    );
  }

  function list(): void {
    const names = [...new Set([...choices.value.studies, ...(opened ? [opened] : [])])];
    folders.replaceChildren(...names.map((name) => new Option(name, name, false, name === opened)));
    toolbar.hidden = !names.length;
  }

  async function refresh(): Promise<void> {
    choices.value = await call<Choices>("study_choices");
    const folder = opened ?? choices.value.studies.at(0);
    if (folder !== undefined) await open(folder);
  }

  choices.watch(list);
  content.append(
    emptyState("No results yet", "A study plays the task on many people, and tells who can't do it and why."),
  );
  const form = studyForm(task.files, choices, (folder) => {
    opened = folder;
    refresh();
  });
  element.append(make("div", "sidebar", form, exportForm(task)), make("div", "main", toolbar, content));
  element.addEventListener("show", refresh);
};
