/** The clock, and the task's actions along it. The lanes follow the checks, so they don't wait for a replay. */

import { make } from "../../dom";
import { Selection } from "../selection";
import type { Task } from "../task";
import { details } from "./details";
import { Lanes } from "./lanes";
import { Retiming } from "./retiming";
import { ruler } from "./ruler";
import { Track } from "./track";
import { transport } from "./transport";
import { zoomButtons } from "./zoom";

export function timelinePane(element: HTMLElement, task: Task): void {
  const [track, selection, retiming] = [new Track(), new Selection(task), new Retiming(task)];
  const empty = make("p", "nothing quiet", "The actions will appear here, in a lane for each hand.");
  track.content.append(...ruler(task, track), new Lanes(task, track, selection, retiming).element, empty);

  element.classList.add("timeline");
  const names = ["Right", "Left", "Eyes"].map((name) => make("span", name.toLowerCase(), name));
  element.append(
    make("div", "toolbar", transport(task), details(task, selection, retiming), zoomButtons(task, track)),
    make("div", "names quiet", ...names),
    track.element,
  );

  const fit = () => {
    const blocks = task.checks.blocks.value;
    element.classList.toggle(
      "with-eyes",
      blocks.some(({ hand }) => hand === "eyes"),
    );
    empty.hidden = blocks.length > 0;
    track.setDuration(Math.max(0, ...blocks.map(({ phases }) => phases.at(-1)!.end), task.motion.value?.duration ?? 0));
  };
  for (const cause of [task.checks.blocks, task.motion]) cause.watch(fit);
}
