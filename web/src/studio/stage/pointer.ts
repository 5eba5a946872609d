/** The mouse in the 3D pane: a click picks, a drag on a handle moves it, and any other drag is left to the camera. */

import * as THREE from "three";
import type { Task } from "../task";
import type { Grip } from "./gizmo";
import { centreOf, type Handle, type Handles, keyOf, moved } from "./handles";
import type { Hit, Markers } from "./markers";
import type { Screen } from "./screen";

/** A press that strays by fewer pixels is a click. */
const CLICK = 4;
/** Controls are small on the screen, so a click also tries so many pixels to the right and down. */
const BESIDE = [0, 3, -3].flatMap((x) => [0, 3, -3].map((y) => [x, y]));
/** A drag goes in whole millimetres and degrees, and so many metres at most, however flat the view. */
const [MILLIMETRE, DEGREE, FURTHEST] = [0.001, Math.PI / 180, 3];
const UP = new THREE.Vector3(0, 0, 1);

/** Gives the handle as it is with the pointer on a ray. */
type Drag = (ray: THREE.Ray) => Handle;

export function listenToPointer(screen: Screen, markers: Markers, handles: Handles, task: Task): void {
  const { canvas } = screen;
  let press: { at: PointerEvent; handle?: Handle; drag?: Drag; now?: Handle } | null = null;

  const rayAt = (event: { clientX: number; clientY: number }) => {
    const { left, top, width, height } = markers.seat.panel.getBoundingClientRect();
    const at = new THREE.Vector2((2 * (event.clientX - left)) / width - 1, 1 - (2 * (event.clientY - top)) / height);
    const raycaster = new THREE.Raycaster();
    raycaster.setFromCamera(at, screen.viewer!.cameraOf(markers.seat));
    markers.frame.updateMatrixWorld();
    const ray = raycaster.ray.clone().applyMatrix4(markers.frame.matrixWorld.clone().invert());
    return { raycaster, ray, within: Math.max(Math.abs(at.x), Math.abs(at.y)) <= 1 };
  };
  const under = (event: PointerEvent): { handle?: Handle; drag?: Drag } => {
    const { raycaster, ray, within } = rayAt(event);
    if (!within) return {};
    const [grip, hit, { current }] = [markers.gizmo.gripAt(raycaster), markers.hit(raycaster), handles];
    if (grip && current && hit?.handle.kind !== "via") return { handle: current, drag: byGrip(current, grip, ray) };
    if (!hit) return {};
    const { handle, point } = hit;
    if (handle.joint) return { handle, drag: byGrip(handle, gripOf(handle.joint), ray) };
    // Furniture fills much of the view, so a drag on that is the camera's.
    return { handle, drag: handle.fixed ? undefined : onTheLevel(handle, point) };
  };
  const nearestControl = ({ clientX, clientY }: PointerEvent): Hit | undefined => {
    const hits = BESIDE.map(([x, y]) => markers.hit(rayAt({ clientX: clientX + x, clientY: clientY + y }).raycaster));
    const isControl = (hit?: Hit) => hit?.handle.kind === "object" && hit.piece !== hit.handle.object;
    const isSmall = (hit?: Hit) => hit && !hit.handle.fixed;
    return hits[0] && hits[0].handle.kind !== "object"
      ? hits[0]
      : (hits.find(isControl) ?? hits.find(isSmall) ?? hits[0]);
  };
  const end = (keep: boolean) => {
    const { handle, now } = press ?? {};
    [press, handles.dragging] = [null, false];
    if (handle && now) handles.move(handle, keep ? now : handle);
    if (now) handles.refresh();
  };

  const begin = (event: PointerEvent) => {
    if (event.target !== canvas || event.button !== 0 || !screen.viewer) return;
    press = { at: event, ...under(event) };
    if (!press.drag) return;
    event.stopPropagation();
    canvas.setPointerCapture(event.pointerId);
  };
  screen.element.addEventListener("pointerdown", begin, { capture: true }); // ahead of the camera's
  canvas.addEventListener("pointermove", (event) => {
    if (!press && !event.buttons && screen.viewer) {
      const { handle, drag } = under(event);
      canvas.style.cursor = drag ? "move" : handle ? "pointer" : "";
    }
    if (!press?.drag || !(press.now || strayed(press.at, event))) return;
    if (!press.now) takeHold(press.handle!);
    press.now = press.drag(rayAt(event).ray);
    handles.show(press.now);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (press && !press.now && !strayed(press.at, event)) {
      const hit = rayAt(event).within ? nearestControl(event) : undefined;
      const handle = hit?.handle ?? press.handle;
      [handles.clicked.value, handles.picked.value] = [hit?.piece ?? null, handle ? keyOf(handle) : null];
    }
    end(true);
  });
  canvas.addEventListener("pointercancel", () => end(false));
  canvas.addEventListener("keydown", (event) => event.key === "Escape" && end(false));

  /** An object is dragged from where it starts, so the clock goes back if it has left there. */
  function takeHold(handle: Handle): void {
    [handles.dragging, handles.picked.value, task.playing.value] = [true, keyOf(handle), false];
    if (handle.kind === "object" && !markers.isAtHome(handle)) task.time.value = 0;
  }
}

export function gripOf({ axis, angular }: NonNullable<Handle["joint"]>): Grip {
  return { axis: new THREE.Vector3(...axis), turning: angular };
}

function strayed(from: PointerEvent, to: PointerEvent): boolean {
  return Math.hypot(to.clientX - from.clientX, to.clientY - from.clientY) >= CLICK;
}

function inSteps(amount: number, step: number): number {
  return Math.round(amount / step) * step;
}

function onTheLevel(handle: Handle, point: THREE.Vector3): Drag {
  const [plane, reached] = [new THREE.Plane(UP, -point.z), point.clone()];
  return (ray) => {
    ray.intersectPlane(plane, reached);
    const shift = reached.clone().sub(point).clampLength(0, FURTHEST);
    return moved(handle, shift.divideScalar(MILLIMETRE).round(), MILLIMETRE, false);
  };
}

function byGrip(handle: Handle, { axis, turning }: Grip, first: THREE.Ray): Drag {
  const centre = centreOf(handle);
  const normal = turning ? axis : first.direction.clone().projectOnPlane(axis).normalize();
  const plane = new THREE.Plane().setFromNormalAndCoplanarPoint(normal, centre);
  const spokeTo = (ray: THREE.Ray) => ray.intersectPlane(plane, new THREE.Vector3())?.sub(centre);
  // It is summed as it goes, so that a knob can be taken round more than half a turn.
  let [before, amount] = [spokeTo(first), 0];
  return (ray) => {
    const now = spokeTo(ray) ?? before;
    if (before && now)
      amount += turning
        ? Math.atan2(before.clone().cross(now).dot(axis), before.dot(now))
        : now.dot(axis) - before.dot(axis);
    before = now;
    const rounded = turning
      ? inSteps(amount, DEGREE)
      : inSteps(THREE.MathUtils.clamp(amount, -FURTHEST, FURTHEST), MILLIMETRE);
    return moved(handle, axis, rounded, turning);
  };
}
