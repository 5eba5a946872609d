/** Arrows and rings by which the picked handle is dragged along an axis or about it. Z is up. */

import * as THREE from "three";
import { BLUE, erase, paint } from "./drawing";
import { centreOf, type Handle } from "./handles";

const AXES = [
  { axis: new THREE.Vector3(1, 0, 0), color: 0xd04437 },
  { axis: new THREE.Vector3(0, 1, 0), color: 0x2e9a52 },
  { axis: new THREE.Vector3(0, 0, 1), color: BLUE },
];
/** An arrow's length in pixels. The rest is in shares of that. */
const LENGTH = 70;
const [GAP, RING, HAIR, EASY_TO_HIT] = [0.3, 0.62, 0.018, 0.11];

export interface Grip {
  axis: THREE.Vector3;
  turning: boolean;
}

export class Gizmo extends THREE.Group {
  private shape = "";

  /** Whether it is drawn, and where. */
  fit(handle: Handle | undefined): void {
    this.visible = handle !== undefined;
    if (!handle) return;
    const { joint } = handle;
    this.position.copy(centreOf(handle));
    const shape = JSON.stringify([joint?.axis, joint?.angular]);
    if (shape === this.shape) return;
    this.shape = shape;
    erase(this);
    if (joint) this.add(grip({ axis: new THREE.Vector3(...joint.axis), turning: joint.angular }, BLUE));
    else
      this.add(
        ...AXES.map(({ axis, color }) => grip({ axis, turning: false }, color)),
        grip({ axis: AXES[2].axis, turning: true }, BLUE),
      );
  }

  /** The same size in pixels, however far away. */
  resize(camera: THREE.PerspectiveCamera, height: number): void {
    const distance = this.getWorldPosition(new THREE.Vector3()).distanceTo(camera.position);
    const seen = 2 * distance * Math.tan(THREE.MathUtils.degToRad(camera.getEffectiveFOV() / 2));
    this.scale.setScalar((seen * LENGTH) / height);
  }

  /** An arrow goes before the ring that it crosses. */
  gripAt(raycaster: THREE.Raycaster): Grip | undefined {
    const hit = this.children.find((child) => this.visible && raycaster.intersectObject(child).length);
    return hit?.userData as Grip | undefined;
  }
}

function grip(meaning: Grip, color: number): THREE.Group {
  const ring = (thickness: number) => new THREE.TorusGeometry(RING, thickness, 6, 48).rotateX(Math.PI / 2);
  const shaft = (radius: number) => new THREE.CylinderGeometry(radius, radius, 1 - GAP).translate(0, (1 + GAP) / 2, 0);
  const [body, tip] = meaning.turning ? [ring, []] : [shaft, [new THREE.ConeGeometry(0.07, 0.2).translate(0, 1, 0)]];
  const [target, ...parts] = [body(EASY_TO_HIT), body(HAIR), ...tip].map((it) => new THREE.Mesh(it, paint(color)));
  target.visible = false;
  const group = Object.assign(new THREE.Group().add(target, ...parts), { userData: meaning, renderOrder: 2 });
  group.quaternion.setFromUnitVectors(new THREE.Vector3(0, 1, 0), meaning.axis);
  return group;
}
