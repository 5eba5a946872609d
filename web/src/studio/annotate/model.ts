/** An object's parts on a floor, scaled to one size so that a toggle switch is lit and drawn as well as a desk. */

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { StageSet } from "../../data";
import { decode } from "../../player";
import { scenery, yUp } from "../../scenery";
import type { Shown } from "../../viewer";
import { BLUE, veil } from "../stage/drawing";
import type { Control, Described, Joint, Triple } from "./data";

/** Of the ball round it, in the scene's metres. */
const RADIUS = 0.9;
export const SET: StageSet = { floor: 0, actor: [0, 0, 0], heading: 0, side: 0, seated: false, stool: false };

export class Model implements Shown {
  readonly scene: THREE.Scene;
  /** From the object's frame, in millimetres with Z up, to the scene. */
  readonly frame: THREE.Matrix4;
  private readonly parts: THREE.Object3D[];
  private readonly tints: THREE.Object3D[][];

  static async load(object: Described): Promise<Model> {
    return new Model((await new GLTFLoader().parseAsync(decode(object.glb!), "")).scene, object.digest, object.bounds);
  }

  private constructor(
    private readonly root: THREE.Group,
    readonly digest: string,
    bounds: Described["bounds"],
  ) {
    const box = new THREE.Box3().setFromPoints(bounds.map((corner) => yUp(corner).divideScalar(1000)));
    const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
    root.scale.setScalar(RADIUS / radius);
    root.position.copy(center.setY(box.min.y)).multiplyScalar(-RADIUS / radius);
    this.scene = scenery({ ...SET, floor: -0.002 }, root);
    root.updateMatrixWorld();
    this.frame = root.matrix.clone().multiply(TO_GLTF);
    this.parts = [...root.children];
    this.tints = this.parts.map((part) => {
      part.matrixAutoUpdate = false;
      const meshes = part.getObjectsByProperty("isMesh", true) as THREE.Mesh[];
      return meshes.map((mesh) => {
        const tint = Object.assign(new THREE.Mesh(mesh.geometry, veil(BLUE, 0.45)), { raycast() {} });
        mesh.add(tint);
        return tint;
      });
    });
  }

  positionOf(): THREE.Vector3 {
    return new THREE.Vector3();
  }

  /** Tints the picked part, and puts its control at the setting, with whatever is mounted on that. */
  arrange(object: Described, picked: number | null, control: Control | undefined, setting: number[]): void {
    const carried = new Set<string | null>(control ? [control.name] : []);
    for (const { name, on } of object.controls) if (carried.has(on)) carried.add(name);
    const moved = TO_GLTF.clone().multiply(poseOf(control?.joints ?? [], setting));
    moved.multiply(TO_GLTF.clone().invert());
    for (const [i, part] of this.parts.entries()) {
      part.matrix.copy(carried.has(object.parts[i].control) ? moved : new THREE.Matrix4());
      for (const tint of this.tints[i]) tint.visible = i === picked;
    }
    this.root.updateMatrixWorld(true);
  }

  /** The part that a ray meets first, and where that place is when the joints are at zero. */
  hit(raycaster: THREE.Raycaster): { part: number; point: Triple } | undefined {
    const [first] = raycaster.intersectObjects(this.parts);
    if (!first) return;
    const part = this.parts.findIndex((it) => it.getObjectById(first.object.id));
    return { part, point: this.parts[part].worldToLocal(first.point).applyMatrix4(TO_GLTF.clone().invert()).toArray() };
  }

  /** Round one part, or all of them. */
  ball(part: number | null): THREE.Sphere {
    return new THREE.Box3()
      .setFromObject(part === null ? this.root : this.parts[part])
      .getBoundingSphere(new THREE.Sphere());
  }
}

/** From millimetres with Z up to metres with Y up. */
const TO_GLTF = new THREE.Matrix4().makeRotationX(-Math.PI / 2).scale(new THREE.Vector3().setScalar(0.001));

/** In the object's frame. */
export function poseOf(joints: Joint[], values: number[]): THREE.Matrix4 {
  const pose = new THREE.Matrix4();
  for (const [i, joint] of joints.entries()) {
    const [axis, through] = [new THREE.Vector3(...joint.axis).normalize(), new THREE.Vector3(...joint.position)];
    const [step, value] = [new THREE.Matrix4(), values[i] ?? 0];
    if (joint.angular) step.makeRotationAxis(axis, THREE.MathUtils.degToRad(value));
    pose.multiply(
      step.setPosition(joint.angular ? through.clone().sub(through.applyMatrix4(step)) : axis.multiplyScalar(value)),
    );
  }
  return pose;
}

/** How far a joint is shown to go, also where it has no limit. */
export function travelOf({ angular, min, max }: Joint): [number, number] {
  const endless = angular ? 180 : 100;
  return [min ?? Math.min(max ?? 0, 0) - endless, max ?? Math.max(min ?? 0, 0) + endless];
}
