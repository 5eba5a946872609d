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

  async function open(folder: string): Promise<void> {
    opened = folder;
    list();
    const shown = await call<Results>("study_results", { folder }).then(
      (results) => resultsOf(results, task.files.task, play),
      (error) =>
        error instanceof Refusal ? emptyState("These results can't be read", error.message) : Promise.reject(error),
    );
    if (opened === folder) content.replaceChildren(shown);
  }

  function list(): void {
    const names = [...new Set([...choices.value.studies, ...(opened ? [opened] : [])])];
    folders.replaceChildren(...names.map((name) => new Option(name, name, false, name === opened)));
    toolbar.hidden = !names.length;
  }

  async function refresh(): Promise<void> {
    choices.value = await call<Choices>("study_choices");
    if (!opened && choices.value.studies.length) await open(choices.value.studies[0]);
  }

  choices.watch(list);
  content.append(
    emptyState("No results yet", "A study plays the task on many people, and tells who can't do it and why."),
  );
  const form = studyForm(task.files, choices, (folder) => open(folder).then(refresh));
  element.append(make("div", "sidebar", form, exportForm(task)), make("div", "main", toolbar, content));
  element.addEventListener("show", refresh);
};
