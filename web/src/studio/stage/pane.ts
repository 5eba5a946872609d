/** The task's motion in 3D, with a toolbar above it. The first character's scene is the one that is dragged in. */

import { make } from "../../dom";
import { release, yUp } from "../../scenery";
import { call, latestOnly } from "../api";
import { ClipStage } from "../clips";
import { Signal } from "../signal";
import type { Task } from "../task";
import { button } from "../widgets";
import { bodyControls } from "./bodies";
import { card } from "./card";
import { Handles, type Triple } from "./handles";
import { listenToKeys } from "./keys";
import { Markers } from "./markers";
import { type OverlayData, Overlays } from "./overlays";
import { settled, watchReplays } from "./played";
import { listenToPointer } from "./pointer";
import { sceneControls } from "./scenes";
import { Screen } from "./screen";
import { Seat } from "./seat";
import { legend, toggles } from "./toggles";

export function stagePane(element: HTMLElement, task: Task): void {
  watchReplays(task);
  const [screen, handles, shown] = [new Screen(task.time), new Handles(task), new Signal<string[]>([])];
  const places = [place(task)];
  const markers = new Markers(places[0].seat, handles);
  const reset = button("Reset view", () => frame(places[0].overlays.missed(null)));
  screen.element.append(legend(shown), card(handles, task));
  element.append(
    make("div", "toolbar", ...bodyControls(task), ...sceneControls(task), ...toggles(shown), reset),
    screen.element,
  );
  listenToKeys(screen, markers, handles, task);
  listenToPointer(screen, markers, handles, task);

  /** The whole body, and a miss with it. */
  const frame = (focus?: Triple) =>
    screen.views.length && screen.show(screen.views, { ...places[0].seat.character.set, focus }, true);
  let framed = false;
  task.selected.watch((step) => {
    const focus = step === null ? undefined : places[0].overlays.missed(step);
    const seen = focus && yUp(focus).project(screen.viewer!.cameraOf(places[0].seat));
    if (seen && Math.max(...seen.toArray().map(Math.abs)) > 1) frame(focus);
  });

  const fetchOverlays = latestOnly(async () => {
    await settled(task).catch(() => {}); // the last good motion has overlays too
    const [motion, { played }] = [task.motion.value, task];
    if (!motion || !screen.viewer) return;
    const failed = motion.characters.some(({ results }) => results.some((result) => !result.ok));
    const names = [...shown.value, ...(failed ? ["misses"] : [])];
    const found = names.length ? await call<OverlayData[]>("overlays", { played, names }) : [];
    for (const [i, { overlays }] of places.entries()) overlays.show(found[i] ?? { rate: 1 });
    screen.viewer.controls.enabled = !names.includes("eyes");
    if (!framed && failed) frame(places[0].overlays.missed(null));
    framed = true;
    element.dataset.shows = names.join(" ");
    screen.redraw();
  });
  const load = latestOnly(async () => {
    if (!task.motion.value) return;
    const { characters, models, clips } = task.motion.value;
    const stages = await Promise.all(
      characters.map(({ model, nodes, set }, i) => {
        const [had, key] = [places[i]?.seat.stage, JSON.stringify([model, { ...set, side: 0 }])];
        return had?.key === key ? had : ClipStage.load(key, models[model], nodes, set);
      }),
    );
    for (const [i, stage] of stages.entries()) stage.clips = characters[i].clips.map((name) => clips[name]);
    for (const { seat } of places.splice(characters.length)) release(seat.overlay);
    while (places.length < characters.length) places.push(place(task));
    const seats = characters.map((character, i) => places[i].seat.take(character, stages[i]));
    screen.show(seats, characters[0].set);
    markers.rebuild();
    fetchOverlays();
  });
  task.motion.watch(load);
  shown.watch(fetchOverlays);
  for (const cause of [handles.found, handles.picked, task.selected])
    cause.watch(() => {
      markers.rebuild();
      screen.redraw();
    });
  for (const cause of [task.busy, task.problems]) cause.watch(() => tellState(screen, task));
  screen.afterDrawing.add(() => {
    for (const { seat, overlays } of places) overlays.label(screen.viewer!.cameraOf(seat));
  });
}

function place(task: Task): { seat: Seat; overlays: Overlays } {
  const seat = new Seat();
  return { seat, overlays: new Overlays(seat, task) };
}

/** A problem with a line is told in the editor, and any other here. */
function tellState(screen: Screen, { busy, problems, motion }: Task): void {
  const [problem] = problems.value;
  const stale = `Showing the last good motion${problem?.line ? "" : `: ${problem?.message}`}`;
  if (motion.value) screen.say(problem ? stale : busy.value ? "Updating…" : "", !!problem);
  else if (problem) screen.instead("Nothing to play yet", problem.message);
  else screen.instead("Working out the motion…", "The very first time, this can take a minute.");
}
