/** The clock, and the task's actions along it. The lanes follow the checks, so they don't wait for a replay. */

import { make } from "../../dom";
import { Selection } from "../selection";
import type { Task } from "../task";
import { button } from "../widgets";
import { details } from "./details";
import { Lanes } from "./lanes";
import { Retiming } from "./retiming";
import { ruler } from "./ruler";
import { Track } from "./track";
import { togglePlay, transport } from "./transport";

const ZOOM = 1.6;

export function timelinePane(element: HTMLElement, task: Task): void {
  const [track, selection, retiming] = [new Track(), new Selection(task), new Retiming(task)];
  const empty = make("p", "nothing quiet", "The actions will appear here, in a lane for each hand.");
  track.content.append(...ruler(task, track), new Lanes(task, track, selection, retiming).element, empty);

  const zoom = (factor: number) => track.zoom(factor, task.time.value);
  const zooms = make(
    "div",
    "row",
    Object.assign(
      button("−", () => zoom(1 / ZOOM)),
      { ariaLabel: "Zoom out" },
    ),
    Object.assign(
      button("+", () => zoom(ZOOM)),
      { ariaLabel: "Zoom in" },
    ),
    button("Fit", () => zoom(0)),
  );
  const names = ["Right", "Left", "Eyes"].map((name) => make("span", name.toLowerCase(), name));
  element.append(
    make("div", "toolbar", transport(task), details(task, selection, retiming), zooms),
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

  track.element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    const factor = { "+": ZOOM, "=": ZOOM, "-": 1 / ZOOM, "0": 0 }[event.key];
    if (event.key === " ") togglePlay(task);
    else if (factor !== undefined) zoom(factor);
    else return;
    event.preventDefault();
  });
}
