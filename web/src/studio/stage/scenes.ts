/** The scene to play in, adding to it, and saving a moved layout as a variant of it. */

import { make } from "../../dom";
import { chooseObject } from "../adding";
import { call } from "../api";
import type { Task } from "../task";
import { ask, button, field, input, notify, tick } from "../widgets";
import { menu } from "./menu";
import { callOnText, type Edit } from "./played";

const ENDING = /(\.scene)?\.xml$/i;
const ABOUT =
  "What you have moved since the scene was last saved goes into a new file, and the scene goes back to how it was.";

export function sceneControls(task: Task): Node[] {
  const [opener, panel] = menu("Scene", async (close) => {
    const files = await call<string[]>("scene_files");
    const choices = [...new Set([null, ...files, task.scene.value])].map((name) =>
      tick(name ?? "The task's own", name === task.scene.value, () => (task.scene.value = name), "scene"),
    );
    const item = (label: string, action: () => Promise<void>) =>
      button(label, () => {
        close();
        return action();
      });
    return [
      ...choices,
      item("Add an object…", () => chooseObject(task)),
      item("Save layout as a variant…", () => saveVariant(task, files)),
    ];
  });
  task.scene.watch((name) => (opener.textContent = name ? `Scene: ${name.replace(ENDING, "")}` : "Scene"));
  return [opener, panel];
}

async function saveVariant(task: Task, taken: string[]): Promise<void> {
  let number = 1;
  while (taken.includes(`variant-${number}.scene.xml`)) number++;
  const box = input({ value: `variant-${number}` });
  const choice = await ask(
    "Save layout as a variant",
    [make("p", "quiet", ABOUT), field("Name", box)],
    ["Save", "Cancel"],
  );
  if (choice !== "Save") return;
  const typed = box.value.trim() || `variant-${number}`;
  const name = ENDING.test(typed) ? typed : `${typed}.scene.xml`;
  const [variant, base] = await callOnText<[string, Edit]>(task, "save_variant", { name });
  await task.files.rewrite(...base);
  task.scene.value = variant;
  task.files.shown.value = await task.files.open(variant);
  notify(`Saved ${variant}. The task now plays in it.`);
}
