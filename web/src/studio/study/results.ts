/** A study's answer, its people, and playing one of them. */

import { make } from "../../dom";
import { showView } from "../shell";
import type { Task } from "../task";
import { ask, button, notify } from "../widgets";
import { pageLink } from "./job";
import { type Person, peopleTable } from "./people";

interface Scene {
  name: string;
  /** The scene files that go by that name. */
  files: string[];
  answer: string[];
  /** What it is played from and was saved after the study. */
  newer: string[];
  people: Person[];
}

export interface Results {
  table: string;
  report: string | null;
  /** The name of the action file, if the report is there to tell it. */
  task: string;
  about: string;
  /** The task's own scene. */
  own: string;
  scenes: Scene[];
}

export type Play = (results: Results, scene: Scene, person: Person) => void;

export function resultsOf(results: Results, taskName: string, play: Play): HTMLElement {
  const [answer, list] = [make("div", "answer"), make("div", "list")];
  const choose = (scene: Scene) => {
    for (const [i, tab] of tabs.entries()) tab.ariaPressed = `${results.scenes[i] === scene}`;
    answer.replaceChildren(...scene.answer.map((line) => make("p", "", line)));
    if (scene.newer.length)
      answer.append(make("p", "failed", `This may be out of date: ${scene.newer.join(", ")} changed after the study.`));
    list.replaceChildren(peopleTable(scene.people, (person) => play(results, scene, person)));
  };
  const tabs = results.scenes.map((scene) => {
    const done = scene.people.filter((person) => person.ok).length;
    return button(`${scene.name}: ${done} of ${scene.people.length}`, () => choose(scene));
  });
  choose(results.scenes[0]);
  const foreign = results.task && results.task !== taskName;
  const head = make(
    "div",
    "stack",
    ...(foreign ? [make("p", "failed", `This is a study of ${results.task}, but people play ${taskName} here.`)] : []),
    ...(tabs.length > 1 ? [make("div", "row", ...tabs)] : []),
    answer,
    make("p", "quiet", `${results.about} Click a person to watch them.`),
    ...(results.report ? [pageLink(results.report, "Open the full report")] : []),
  );
  return make("div", "results", head, list);
}

/** Shows a person in the Task view, at the action that they fail. */
export function playerOf(task: Task): Play {
  let awaited: { name: string; scene: string | null; index: number | null } | null = null;
  const arrive = () => {
    const [played, motion] = [task.played, task.motion.value];
    if (!awaited || !motion || played?.characters[0] !== awaited.name || played.scene !== awaited.scene) return;
    const step = motion.steps.find(({ index }) => index === awaited?.index);
    awaited = null;
    task.playing.value = false;
    task.selected.value = step?.index ?? null;
    task.time.value = step?.contact ?? 0;
  };
  task.motion.watch(arrive);
  return async ({ table, own }, { name, files }, person) => {
    const choices = [...new Set(files)];
    if (!choices.length) return notify(Error(`The scene “${name}” is no longer in the task's folder.`));
    const file = choices.length > 1 ? await ask(`Which scene is “${name}”?`, [], choices) : choices[0];
    if (!file) return;
    awaited = { name: `${table}#${person.person}`, scene: file === own ? null : file, index: person.failed_index };
    const { name: character, scene } = awaited;
    task.characters.value = [character];
    task.scene.value = scene;
    showView("task");
  };
}
