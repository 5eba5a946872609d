/** Adds things to the scene. Its change is left unsaved in the Task view, as a drag's is. */

import { make } from "../dom";
import { call } from "./api";
import type { Nearby } from "./editor/names";
import { showView } from "./shell";
import type { Task } from "./task";
import { ask, field, group, notify, select, tick } from "./widgets";

/** The answers to how an object is to be added. */
export const [FIXED, MOVABLE] = ["It stays put", "It can be picked up"];

export function addObject(task: Task, name: string, movable: boolean, library = false): Promise<void> {
  return add(task, "add_object", { name, movable, library });
}

/** Asks which of the folder's objects or the library's. */
export async function chooseObject(task: Task): Promise<void> {
  const { texts, library } = await call<Nearby>("nearby");
  const own = texts.filter((name) => /\.xso$/i.test(name));
  const objects = select([]);
  objects.append(group("In the task's folder", own), group("Library", library));
  const advice = make("p", "quiet", "One with controls always stays put. A CAD model is added from the Annotate view.");
  const choice = await ask("Add an object", [field("Object", objects), advice], [FIXED, MOVABLE, "Cancel"]);
  if (choice && choice !== "Cancel")
    await addObject(task, objects.value, choice === MOVABLE, objects.selectedIndex >= own.length);
}

/** Each part of a model becomes an object. `model` has its name, unit and upward axis. */
export async function addWorkplace(task: Task, model: object, parts: string[]): Promise<void> {
  const ticks = parts.map((part) => tick(part, false, () => {}));
  const advice = make("p", "quiet", "Tick those that can be picked up. The rest stay put.");
  const content = [advice, make("div", "ticks", ...ticks)];
  if ((await ask("Add each part as an object", content, ["Add", "Cancel"])) !== "Add") return;
  const movable = ticks.flatMap((it, number) => (it.querySelector(":checked") ? [number] : []));
  await add(task, "add_workplace", { ...model, movable });
}

async function add({ files, scene }: Task, how: string, what: object): Promise<void> {
  const edits = files.edits.value;
  const asked = { ...what, drafts: files.drafts, scene: scene.value };
  const { name, text, id } = await call<Record<"name" | "text" | "id", string>>(how, asked);
  if (edits !== files.edits.value) throw Error("The text changed meanwhile, so it was left as it is. Try again.");
  await files.rewrite(name, text);
  showView("task");
  notify(`${id} is in the scene. Drag it into place, and click it to add an action.`);
}
