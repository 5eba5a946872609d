/** Draws stages side by side on one canvas, each behind its own panel, all from one orbiting camera. */

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { StageSet } from "./data";
import { release, yUp } from "./scenery";

/** The angle that the narrower side of a panel takes in, in degrees. */
const FIELD_OF_VIEW = 32;
/** How far the camera stands back, level, from a ball that fills the view, in its radii. */
export const STANDOFF = 3.15;
/** Metres that are kept in view round a focus. */
const ROUND_FOCUS = 0.25;

export interface Shown {
  scene: THREE.Scene;
  seek?(time: number): void;
  positionOf(joint: string): THREE.Vector3;
}

export interface View {
  stage: Shown;
  panel: HTMLElement;
  actor?: StageSet["actor"];
  /** Drawn after the stage, and hidden by whatever of that is in front. */
  overlay?: THREE.Scene;
  /** Has the last word on the camera, once the stage is at its time. */
  aim?(camera: THREE.PerspectiveCamera): void;
}

export class Viewer {
  readonly controls: OrbitControls;
  private readonly renderer: THREE.WebGLRenderer;
  private readonly camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW, 1, 0.03, 40);
  private drawn: THREE.Scene[] = [];
  /** Freed only after the next drawing, which then finds their shaders compiled. */
  private retired: THREE.Scene[] = [];
  private followed: string | null = null;
  private time = 0;
  private stale = true;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private views: View[],
    private set: StageSet,
    /** Called when there is something new to draw. */
    private readonly outdated = () => {},
  ) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true, preserveDrawingBuffer: true });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.shadowMap.enabled = true;
    this.renderer.setScissorTest(true);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", () => this.invalidate());
    const resize = () => {
      this.renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
      this.invalidate();
    };
    resize();
    new ResizeObserver(resize).observe(canvas);
    this.follow(null);
  }

  show(views: View[], set: StageSet): void {
    [this.views, this.set] = [views, set];
    this.follow(null);
  }

  /** As `show`, but the camera stays, and the stages that go are freed. */
  swap(views: View[], set: StageSet): void {
    this.retired.push(...this.drawn.splice(0));
    [this.views, this.set] = [views, set];
    this.invalidate();
  }

  /** Have the next `draw` draw, after a change to a stage. */
  invalidate(): void {
    this.stale = true;
    this.outdated();
  }

  /** What the GPU holds. */
  get memory(): { geometries: number; textures: number } {
    return this.renderer.info.memory;
  }

  cameraOf({ stage, panel, actor, aim }: View): THREE.PerspectiveCamera {
    const { width, height } = panel.getBoundingClientRect();
    const camera = this.camera.clone();
    if (this.followed) camera.position.add(stage.positionOf(this.followed));
    else if (actor) camera.position.add(yUp(actor)).sub(yUp(this.set.actor));
    camera.aspect = width / height;
    camera.zoom = Math.min(camera.aspect, 1);
    aim?.(camera);
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    return camera;
  }

  /** Look closely at a joint, wherever each character has it, or with null at the whole body. */
  follow(joint: string | null): void {
    const { seated, actor, heading, side, focus } = this.set;
    const towards = (round: number, distance: number, up: number) =>
      new THREE.Vector3(distance, up, 0).applyAxisAngle(THREE.Object3D.DEFAULT_UP, heading - round);
    this.followed = joint;
    if (joint) {
      this.controls.target.set(0, 0, 0);
      this.camera.position.copy(towards((joint[0] === "r" ? 1 : -1) * Math.abs(side), 0.55, 0.3));
    } else {
      const body = new THREE.Sphere(
        towards(0, 0.25, seated ? 0.36 : 1.1).add(yUp(actor)),
        (seated ? 2.45 : 3.55) / STANDOFF,
      );
      if (focus) body.union(new THREE.Sphere(yUp(focus), ROUND_FOCUS));
      const distance = STANDOFF * body.radius;
      this.controls.target.copy(body.center);
      this.camera.position.copy(towards(side, distance, 0.48 * distance).add(this.controls.target));
    }
    this.controls.update();
    this.invalidate();
  }

  /** Draws only if something has changed, or if `forced`, and tells whether it did. */
  draw(time: number, forced = false): boolean {
    if (!forced && !this.stale && time === this.time) return false;
    [this.time, this.stale] = [time, false];
    const whole = this.canvas.getBoundingClientRect();
    for (const view of this.views) {
      const { left, bottom, width, height } = view.panel.getBoundingClientRect();
      const area = new THREE.Vector4(left - whole.left, whole.bottom - bottom, width, height);
      view.stage.seek?.(time);
      const camera = this.cameraOf(view);
      this.renderer.setViewport(area);
      this.renderer.setScissor(area);
      this.renderer.render(view.stage.scene, camera);
      this.renderer.autoClear = false;
      if (view.overlay) this.renderer.render(view.overlay, camera);
      this.renderer.autoClear = true;
    }
    this.drawn = this.views.map(({ stage }) => stage.scene);
    for (const scene of this.retired.splice(0)) if (!this.drawn.includes(scene)) release(scene);
    return true;
  }
}
