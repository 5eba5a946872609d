/** Where the model and its trial are looked at from. Y is up. */

import * as THREE from "three";
import type { Stage } from "../../stage";
import type { Screen } from "../stage/screen";
import type { Model } from "./model";

const [ORBIT, ZOOM] = [Math.PI / 18, 0.85];
const BEFORE = new THREE.Vector3(0.55, 0.65, 1);
/** Whoever tries a control faces +X and uses the right hand, whose fingers are seen best from the left. */
const ROUND_THE_ACTOR = [
  [0.7, 0.65, -1],
  [0, 0.5, -1],
  [0.2, 0.4, 1],
  [-0.5, 0.3, 1],
].map((way) => new THREE.Vector3(...way).normalize());
/** How far back it stands, in radii of what is to be seen. */
const STANDOFF = 4;
/** The least that is seen round a part, and round a hand, in the scene's metres. */
const [ROUND_PART, ROUND_HAND] = [0.04, 0.22];

/** A part is seen from where the camera is, and the whole from before it. */
export function lookAtModel(screen: Screen, model: Model, part: number | null): void {
  const ball = model.ball(part);
  if (part === null) frame(screen, ball, BEFORE);
  else frame(screen, ball.set(ball.center, Math.max(2.2 * ball.radius, ROUND_PART)));
}

/** From the first side on which the rest of the object isn't in the way. */
export function lookAtTrial(screen: Screen, stage: Stage, target: string): void {
  const ball = new THREE.Box3().setFromObject(stage.object(target)!).getBoundingSphere(new THREE.Sphere());
  const [mounting, radius] = [stage.object(target.split(".")[0])!, ball.radius + ROUND_HAND];
  const isClear = (way: THREE.Vector3) => {
    const eye = ball.center.clone().addScaledVector(way, STANDOFF * radius);
    const sight = new THREE.Raycaster(eye, way.clone().negate(), 0, STANDOFF * radius - ball.radius);
    return !sight.intersectObject(mounting).length;
  };
  mounting.updateWorldMatrix(true, true);
  frame(screen, new THREE.Sphere(ball.center, radius), ROUND_THE_ACTOR.find(isClear) ?? ROUND_THE_ACTOR.at(-1));
}

function frame({ viewer }: Screen, ball: THREE.Sphere, from?: THREE.Vector3): void {
  if (!viewer) return;
  const { controls } = viewer;
  const way = from?.clone() ?? controls.object.position.clone().sub(controls.target);
  controls.target.copy(ball.center);
  controls.object.position.copy(way.setLength(STANDOFF * ball.radius).add(ball.center));
  controls.update();
}

export function turnByKeys(screen: Screen): void {
  const ariaLabel = "3D view. Arrows turn it, and plus and minus zoom.";
  Object.assign(screen.canvas, { tabIndex: 0, role: "application", ariaLabel });
  screen.canvas.addEventListener("keydown", (event) => {
    const [controls, { key }] = [screen.viewer?.controls, event];
    if (!controls || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "+" || key === "=") controls.dollyIn(ZOOM);
    else if (key === "-") controls.dollyOut(ZOOM);
    else if (key === "ArrowLeft" || key === "ArrowRight") controls.rotateLeft(key === "ArrowLeft" ? ORBIT : -ORBIT);
    else if (key === "ArrowUp" || key === "ArrowDown") controls.rotateUp(key === "ArrowUp" ? ORBIT : -ORBIT);
    else return;
    event.preventDefault();
  });
}
