/** The task's motion in 3D. */

import { make } from "../../dom";
import { decode } from "../../player";
import { Stage } from "../../stage";
import { latestOnly } from "../api";
import type { Task } from "../task";
import { panel, Screen } from "./screen";

export function stagePane(element: HTMLElement, task: Task): void {
  const screen = new Screen(task.time);
  element.append(screen.element);
  task.motion.watch(
    latestOnly(async () => {
      const characters = task.motion.value?.characters;
      if (!characters) return;
      const stages = await Promise.all(characters.map(({ glb, nodes, set }) => Stage.load(decode(glb), nodes, set)));
      const views = characters.map(({ name, stature, set }, i) => ({
        stage: stages[i],
        panel: panel(name, make("p", "quiet", `${stature.toFixed(2)} m`)),
        actor: set.actor,
      }));
      screen.show(views, characters[0].set);
    }),
  );
  for (const cause of [task.busy, task.problems]) cause.watch(() => tellState(screen, task));
}

function tellState(screen: Screen, { busy, problems, motion }: Task): void {
  const broken = problems.value.length > 0;
  if (motion.value) screen.say(broken ? "Showing the last good motion" : busy.value ? "Updating…" : "", broken);
  else if (broken) screen.instead("Nothing to play yet", problems.value[0].message);
  else screen.instead("Working out the motion…", "The very first time, this can take a minute.");
}
