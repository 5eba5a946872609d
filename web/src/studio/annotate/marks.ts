/** What is drawn over the model: its axes, and the picked control's joints, travel, states and sites. */

import * as THREE from "three";
import { make } from "../../dom";
import { BLUE, erase, line, ORANGE, paint } from "../stage/drawing";
import type { Control, Described, Site } from "./data";
import { poseOf, travelOf } from "./model";

const GREY = 0x7d8897;
const STEPS = 64;
/** The longest that an arrow's head is, in the scene's metres. */
const HEAD = 0.06;

export class Marks {
  readonly overlay = new THREE.Scene();
  readonly labels = Object.assign(make("div", "labels"), { ariaHidden: "true" });
  private readonly group = Object.assign(new THREE.Group(), { matrixAutoUpdate: false });
  private pinned: [HTMLElement, THREE.Vector3][] = [];

  constructor() {
    this.overlay.add(this.group);
  }

  /** `frame` takes the object's millimetres to the scene. */
  draw(object: Described, control: Control | undefined, setting: number[], frame: THREE.Matrix4): void {
    erase(this.group);
    this.group.matrix.copy(frame);
    this.overlay.updateMatrixWorld(true);
    this.pinned = [];
    this.axes(object);
    if (control) this.movement(control);
    this.sites((control ?? object).sites, poseOf(control?.joints ?? [], setting));
    this.labels.replaceChildren(...this.pinned.map(([label]) => label));
  }

  /** After each drawing. A name that would cover an earlier one moves down. */
  place(camera: THREE.Camera): void {
    const { clientWidth, clientHeight } = this.labels;
    const taken: { x: number; y: number; width: number }[] = [];
    for (const [label, at] of this.pinned) {
      const seen = at.clone().applyMatrix4(this.group.matrix).project(camera);
      const [x, y] = [((1 + seen.x) * clientWidth) / 2, ((1 - seen.y) * clientHeight) / 2];
      const own = { x, y, width: label.offsetWidth };
      const covers = (it: typeof own) => Math.abs(it.y - own.y) < 17 && it.x < x + own.width && x < it.x + it.width;
      while (taken.some(covers)) own.y += 3;
      taken.push(own);
      label.style.translate = `${x}px ${y}px`;
      label.style.setProperty("--drop", `${own.y - y}px`);
      label.style.visibility = Math.abs(seen.z) > 1 ? "hidden" : "";
    }
  }

  private pin(kind: string, text: string, at: THREE.Vector3): void {
    this.pinned.push([make("p", kind, make("span", "", text)), at]);
  }

  /** Beside a corner, where they hide nothing. */
  private axes({ bounds }: Described): void {
    const [lower, upper] = bounds.map((corner) => new THREE.Vector3(...corner));
    const length = 0.08 * lower.distanceTo(upper);
    const origin = lower.sub(new THREE.Vector3(0, 1.4 * length, 0));
    for (const [i, name] of [..."XYZ"].entries()) {
      const tip = new THREE.Vector3().setComponent(i, length).add(origin);
      this.group.add(line([origin, tip], GREY, true));
      this.pin("axis", name, tip);
    }
  }

  private movement({ joints, states, middle, radius }: Control): void {
    const [centre, [first]] = [new THREE.Vector3(...middle), joints];
    const axis = new THREE.Vector3(...first.axis);
    const head = Math.min(radius / 2, HEAD / this.group.matrix.getMaxScaleOnAxis());
    // The point that traces the travel stands clear of a hinge's axis, and beyond the part.
    const arm = centre
      .clone()
      .sub(new THREE.Vector3(...first.position))
      .projectOnPlane(axis);
    const aside = arm.length() > radius / 4 ? arm.clone() : across(axis);
    const tracer = first.angular ? centre.clone().add(aside.setLength(1.25 * radius)) : centre;
    const traced = (values: number[]) => tracer.clone().applyMatrix4(poseOf(joints, values));
    for (const [i, joint] of joints.entries()) {
      const [from, to] = travelOf(joint);
      const way = new THREE.Vector3(...joint.axis);
      const through = joint.angular ? new THREE.Vector3(...joint.position) : centre;
      const nearest = through.clone().add(centre.clone().sub(through).projectOnVector(way));
      const [back, on] = joint.angular ? [0, 0] : [Math.min(from, 0), Math.max(to, 0)];
      this.arrow(nearest.clone().addScaledVector(way, back - 1.6 * radius), way, on - back + 3.2 * radius, head);
      const values = Array.from({ length: STEPS + 1 }, (_, step) => from + ((to - from) * step) / STEPS);
      const path = line(
        values.map((value) => traced(joints.map((_, j) => (j === i ? value : 0)))),
        ORANGE,
      );
      this.group.add(Object.assign(path, { renderOrder: 1 }));
    }
    for (const { name, value } of states) this.pin("state", name, traced(value));
  }

  private arrow(tail: THREE.Vector3, way: THREE.Vector3, length: number, head: number): void {
    const tip = new THREE.Mesh(new THREE.ConeGeometry(head / 3, head), paint(BLUE));
    tip.position.copy(tail).addScaledVector(way, length);
    tip.quaternion.setFromUnitVectors(THREE.Object3D.DEFAULT_UP, way);
    this.group.add(line([tail, tip.position], BLUE), tip);
  }

  private sites(sites: Site[], pose: THREE.Matrix4): void {
    for (const { name, position } of sites) this.pin("site", name, new THREE.Vector3(...position).applyMatrix4(pose));
  }
}

/** Upwards if it can be. */
function across(axis: THREE.Vector3): THREE.Vector3 {
  return (Math.abs(axis.z) < 0.9 ? new THREE.Vector3(0, 0, 1) : new THREE.Vector3(0, 1, 0)).projectOnPlane(axis);
}
