/** A skinned hand that is laid over 21 keypoints. Each bone is stretched to them, so it has the size of its user. */

import * as THREE from "three";
import type { Joints } from "./protocol";

const [WRIST, INDEX_KNUCKLE, MIDDLE_KNUCKLE, PINKY_KNUCKLE] = [0, 5, 9, 17];
export const INDEX_TIP = 8;

export function pointsOf(joints: Joints): THREE.Vector3[] {
  return Array.from({ length: joints.length / 3 }, (_, i) => new THREE.Vector3().fromArray(joints, 3 * i));
}

/** The wrist's frame as the model has it: X to the middle knuckle, and Y out of a right hand's back or a left one's palm. */
export function palmPose(points: THREE.Vector3[]): THREE.Matrix4 {
  const x = points[MIDDLE_KNUCKLE].clone().sub(points[WRIST]).normalize();
  const y = x.clone().cross(points[INDEX_KNUCKLE].clone().sub(points[PINKY_KNUCKLE])).normalize();
  return new THREE.Matrix4().makeBasis(x, y, x.clone().cross(y)).setPosition(points[WRIST]);
}

export class Hand {
  /** Where it is drawn, in the scene; null while it is not tracked. */
  points: THREE.Vector3[] | null = null;
  private readonly bones: THREE.Bone[];
  private readonly bound: THREE.Matrix4[];
  private readonly rest: THREE.Vector3[];

  constructor(readonly model: THREE.Object3D) {
    const { skeleton } = model.getObjectByProperty("isSkinnedMesh", true) as THREE.SkinnedMesh;
    this.bones = skeleton.bones;
    this.bound = skeleton.boneInverses.map((inverse) => inverse.clone().invert());
    this.rest = this.bound.map((pose) => new THREE.Vector3().setFromMatrixPosition(pose));
    for (const bone of this.bones) bone.matrixAutoUpdate = bone.matrixWorldAutoUpdate = false;
    this.show(null);
  }

  /** Points of any pose, with their wrist put at `wrist`. Without any, the model's own open hand. */
  carried(points: THREE.Vector3[] | null, wrist: THREE.Matrix4): THREE.Vector3[] {
    const from = points ?? this.rest;
    const move = wrist.clone().multiply(palmPose(this.rest)).multiply(palmPose(from).invert());
    return from.map((point) => point.clone().applyMatrix4(move));
  }

  show(points: THREE.Vector3[] | null): void {
    this.points = points;
    this.model.visible = points !== null;
    if (!points) return;
    const ratio = (a: number, b: number) => points[a].distanceTo(points[b]) / this.rest[a].distanceTo(this.rest[b]);
    const girth = ratio(INDEX_KNUCKLE, PINKY_KNUCKLE);
    const place = (joint: number, turn: THREE.Quaternion, stretch: number) => {
      const rotation = new THREE.Quaternion().setFromRotationMatrix(this.bound[joint]).premultiply(turn);
      this.bones[joint].matrixWorld.compose(points[joint], rotation, new THREE.Vector3(stretch, girth, girth));
    };
    const palm = new THREE.Quaternion().setFromRotationMatrix(palmPose(points).multiply(palmPose(this.rest).invert()));
    place(WRIST, palm, ratio(WRIST, MIDDLE_KNUCKLE));
    // Points don't say how a bone is rolled, so each takes the shortest turn from where its parent would put it.
    for (let base = 1; base < points.length; base += 4) {
      const turn = palm.clone();
      for (let joint = base; joint < base + 3; joint++) {
        const [was, is] = [this.rest, points].map((of) => of[joint + 1].clone().sub(of[joint]).normalize());
        turn.premultiply(new THREE.Quaternion().setFromUnitVectors(was.applyQuaternion(turn), is));
        place(joint, turn, ratio(joint, joint + 1));
      }
    }
  }
}
