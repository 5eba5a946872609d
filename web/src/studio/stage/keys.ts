/** The keys in the 3D pane: they move what is picked, or else the camera. */

import { redo, undo } from "@codemirror/commands";
import * as THREE from "three";
import type { Task } from "../task";
import { type Handles, moved } from "./handles";
import type { Markers } from "./markers";
import { gripOf } from "./pointer";
import type { Screen } from "./screen";

/** A key's step in metres and in degrees, and the same with Shift. */
const [STEP, FINE] = [
  [0.01, 5],
  [0.001, 1],
];
const [ORBIT, ZOOM] = [Math.PI / 18, 0.85];
/** To the right, away, up, and round to the left. */
const WAYS: Record<string, number[]> = {
  ArrowRight: [1, 0, 0, 0],
  ArrowLeft: [-1, 0, 0, 0],
  ArrowUp: [0, 1, 0, 0],
  ArrowDown: [0, -1, 0, 0],
  PageUp: [0, 0, 1, 0],
  PageDown: [0, 0, -1, 0],
  q: [0, 0, 0, 1],
  e: [0, 0, 0, -1],
};
const UP = new THREE.Vector3(0, 0, 1);
const HELP =
  "3D view. Arrows, Page Up and Page Down move what is picked, and Q and E turn it. " +
  "With nothing picked, arrows turn the view. Plus and minus zoom.";

export function listenToKeys(screen: Screen, markers: Markers, handles: Handles, task: Task): void {
  Object.assign(screen.canvas, { tabIndex: 0, role: "application", ariaLabel: HELP });
  screen.canvas.addEventListener("keydown", (event) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (!(event.ctrlKey || event.metaKey ? command(key, event.shiftKey) : !event.altKey && act(key, event.shiftKey)))
      return;
    event.preventDefault();
    event.stopPropagation();
  });

  function command(key: string, shift: boolean): boolean {
    const editor = task.files.shown.value?.editor;
    if (!editor || (key !== "z" && key !== "y")) return false;
    return (key === "y" || shift ? redo : undo)(editor);
  }

  function act(key: string, fine: boolean): boolean {
    const [handle, way, controls] = [handles.current, WAYS[key], screen.viewer?.controls];
    if (!controls || handles.dragging) return false;
    if (key === "Escape") handles.picked.value = null;
    else if ((key === "Delete" || key === "Backspace") && handle?.kind === "via") handles.removeVia(handle);
    else if (key === "+" || key === "=") controls.dollyIn(ZOOM);
    else if (key === "-") controls.dollyOut(ZOOM);
    else if (!way) return false;
    else if (!handle) {
      controls.rotateLeft(-ORBIT * way[0]);
      controls.rotateUp(ORBIT * way[1]);
    } else {
      const sign = way.find(Boolean)!;
      const { axis, turning } = handle.joint ? gripOf(handle.joint) : { axis: axisOf(way), turning: way[3] !== 0 };
      const [metres, degrees] = fine ? FINE : STEP;
      handles.move(handle, moved(handle, axis, sign * (turning ? THREE.MathUtils.degToRad(degrees) : metres), turning));
    }
    return true;
  }

  /** The scene's axis that is nearest to that way on the screen, so that one number changes. */
  function axisOf([right, away]: number[]): THREE.Vector3 {
    if (!right && !away) return UP;
    const [x, , z] = screen.viewer!.cameraOf(markers.seat).matrixWorld.elements;
    const across =
      Math.abs(x) > Math.abs(z) ? new THREE.Vector3(Math.sign(x), 0, 0) : new THREE.Vector3(0, -Math.sign(z), 0);
    return right ? across : UP.clone().cross(across);
  }
}
