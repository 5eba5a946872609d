/** The form that says who takes part in a study, in which scenes, and where its results go. */

import { make } from "../../dom";
import type { Files } from "../files";
import type { Signal } from "../signal";
import { ask, field, input, select } from "../widgets";
import { jobForm } from "./job";

export interface Choices {
  /** The task's own comes first. */
  scenes: string[];
  tables: string[];
  studies: string[];
}

export function studyForm(files: Files, choices: Signal<Choices>, finished: (folder: string) => void): HTMLElement {
  const [people, chosenPeople] = peopleFields(choices);
  const scenes = make("fieldset", "scenes");
  const ticked = () => [...scenes.querySelectorAll<HTMLInputElement>(":checked")].map((box) => box.value);
  choices.watch(({ scenes: names }) => {
    const kept = ticked().filter((name) => names.includes(name));
    const boxes = names.map((value, i) => {
      const box = input({ type: "checkbox", value, checked: kept.length ? kept.includes(value) : !i });
      return make("label", "", box, ` ${value === files.task ? "The task's own" : value}`);
    });
    scenes.replaceChildren(make("legend", "", "Scenes"), ...boxes);
  });
  const folder = input({ value: "study", required: true });
  return jobForm(
    {
      kind: "study",
      label: "Run the study",
      order: async () =>
        (await saved(files)) ? { folder: folder.value, scenes: ticked(), people: chosenPeople() } : null,
      writing: "Writing the report…",
      stopped: "Stopped. Run it again to go on from there.",
      finished([written]) {
        finished(written);
        return [];
      },
    },
    make("h2", "", "Who can do this task?"),
    ...people,
    scenes,
    field("Folder for the results", folder),
  );
}

/** The fields, and what gives their values as `run_study` takes them. */
function peopleFields(choices: Signal<Choices>): [HTMLElement[], () => object] {
  const number = (value: string, min: string, max: string, step = "1") =>
    input({ type: "number", required: true, value, min, max, step });
  const [count, women, seed] = [number("200", "1", "100000"), number("50", "0", "100", "any"), number("0", "0", "")];
  const [covered, table] = [number("90", "0", "100", "any"), Object.assign(select([]), { required: true })];
  choices.watch(({ tables }) => {
    const kept = table.value;
    table.replaceChildren(...tables.map((name) => new Option(name, name, false, name === kept)));
    if (!tables.length) table.append(new Option("None in the task's folder", ""));
  });
  const shown = new Map<HTMLInputElement | HTMLSelectElement, [HTMLElement, string[]]>([
    [count, [field("How many", count), ["sample"]]],
    [covered, [field("Covering, %", covered), ["manikins"]]],
    [women, [field("Women, %", women), ["sample", "manikins"]]],
    [seed, [field("Seed", seed), ["sample"]]],
    [table, [field("Table", table), ["table"]]],
  ]);
  const choose = (way: string) => {
    for (const [control, [label, ways]] of shown) label.hidden = control.disabled = !ways.includes(way);
  };
  const way = select(
    [
      ["sample", "A random sample"],
      ["manikins", "Boundary manikins"],
      ["table", "From a table"],
    ],
    choose,
  );
  choose(way.value);
  const chosen = () => {
    if (way.value === "table") return { people: table.value };
    const own = way.value === "sample" ? { population: +count.value, seed: +seed.value } : { manikins: +covered.value };
    return { ...own, women: +women.value / 100 };
  };
  return [[field("People", way), make("div", "columns", ...[...shown.values()].map(([label]) => label))], chosen];
}

/** Whether to go on. A study runs on the files, so unsaved text has no part in it. */
async function saved(files: Files): Promise<boolean> {
  const unsaved = files.opened.value.filter((file) => file.unsaved);
  if (!unsaved.length) return true;
  const words = `A study runs on the saved files, and you have changed ${unsaved.map((it) => it.name).join(", ")}.`;
  const without = files.find(files.task)?.disk.version === null ? [] : ["Run without them"];
  const choice = await ask("Save your changes first?", [make("p", "", words)], ["Save and run", ...without, "Cancel"]);
  if (choice !== "Save and run") return choice === "Run without them";
  for (const file of unsaved) await files.save(file);
  return !unsaved.some((file) => file.unsaved);
}
