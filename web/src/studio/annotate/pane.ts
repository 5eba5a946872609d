/** The 3D view, in which parts and faces are picked. It shows the trial in place of the model while there is one. */

import * as THREE from "three";
import { make } from "../../dom";
import { decode } from "../../player";
import { Stage } from "../../stage";
import { latestOnly } from "../api";
import { panel, Screen } from "../stage/screen";
import { button } from "../widgets";
import { lookAtModel, lookAtTrial, turnByKeys } from "./camera";
import { Marks } from "./marks";
import { Model, SET } from "./model";
import { type Trial, trialBar } from "./trial";
import type { Workpiece } from "./workpiece";

/** Pixels that the pointer may move in a click. */
const SLIP = 4;

export function modelPane(piece: Workpiece, trial: Trial): Screen {
  const [screen, marks, place] = [new Screen(trial.time), new Marks(), panel()];
  let [model, framed]: [Model | null, boolean] = [null, false];

  const show = latestOnly(async () => {
    const [object, tried] = [piece.object.value, trial.motion.value];
    marks.labels.hidden = tools.hidden = Boolean(tried) || !object;
    if (tried) {
      const { glb, nodes, set } = tried.characters[0];
      const stage = await Stage.load(decode(glb), nodes, set);
      screen.show([{ stage, panel: place }], set);
      stage.seek(0);
      lookAtTrial(screen, stage, tried.steps[0].target);
      framed = false;
    } else if (object) {
      if (model?.digest !== object.digest) model = await Model.load(object);
      if (object !== piece.object.value || piece.refusal.value) return;
      model.arrange(object, piece.part.value, piece.control, piece.setting.value);
      marks.draw(object, piece.control, piece.setting.value, model.frame);
      screen.show([{ stage: model, panel: place, overlay: marks.overlay }], SET);
      if (!framed) lookAtModel(screen, model, null);
      framed = true;
    }
  });

  const closer = button("Zoom to part", () => model && lookAtModel(screen, model, piece.part.value));
  const whole = button("Whole model", () => model && lookAtModel(screen, model, null));
  const tools = make("div", "row corner", whole, closer);
  screen.element.append(marks.labels, tools, trialBar(trial, screen.canvas));
  screen.afterDrawing.add(() => marks.place(screen.viewer!.cameraOf(screen.views[0])));
  for (const cause of [piece.object, piece.part, piece.setting, trial.motion]) cause.watch(show);
  piece.object.watch((object) => (framed &&= object !== null));
  piece.part.watch((part) => (closer.hidden = part === null));
  piece.aiming.watch((element) => {
    screen.canvas.style.cursor = element === null ? "" : "crosshair";
    screen.say(element === null ? "" : "Click the model, or press Escape.");
  });

  onClick(screen, (raycaster) => {
    if (!piece.file.value || trial.motion.value || piece.refusal.value) return;
    const [hit, element] = [model?.hit(raycaster), piece.aiming.value];
    if (element === null) piece.part.value = hit?.part ?? null;
    else if (hit) piece.edit("put_on_face", { element, ...hit });
  });
  turnByKeys(screen);
  return screen;
}

/** A drag turns the view, and is no click. */
function onClick(screen: Screen, clicked: (raycaster: THREE.Raycaster) => void): void {
  const { canvas } = screen;
  const pressed = new THREE.Vector2();
  canvas.addEventListener("pointerdown", ({ offsetX, offsetY }) => pressed.set(offsetX, offsetY));
  canvas.addEventListener("pointerup", ({ offsetX: x, offsetY: y, button }) => {
    if (button || !screen.viewer || pressed.distanceTo({ x, y }) > SLIP) return;
    const raycaster = new THREE.Raycaster();
    const at = new THREE.Vector2((2 * x) / canvas.clientWidth - 1, 1 - (2 * y) / canvas.clientHeight);
    raycaster.setFromCamera(at, screen.viewer.cameraOf(screen.views[0]));
    clicked(raycaster);
  });
}
