/** A session's hands and objects as they were tracked. Its frames are fetched in reels, round the time that is shown. */

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { StageSet } from "../../data";
import { Hand, pointsOf } from "../../live/hand";
import type { BySide, Side } from "../../live/protocol";
import { decode } from "../../player";
import { scenery, yUp } from "../../scenery";
import type { Shown } from "../../viewer";
import { call, Offline, online } from "../api";

const [MIDDLE_KNUCKLE, HAND_NUMBERS, POSE_NUMBERS] = [9, 63, 7];

/** The models are GLB files in base 64. */
interface Models {
  set: StageSet;
  /** A ball round where the hands worked, in the scene's frame. */
  work: { centre: [number, number, number]; radius: number } | null;
  objects: string | null;
  hands: BySide<string>;
  /** Seconds in a reel, and frames in a second. */
  reel: number;
  rate: number;
}

/** For each frame: a hand's keypoints, which are NaN while it is lost, and a piece's position and quaternion. */
interface Reel<Numbers> {
  frames: number;
  hands: [Side, Numbers][];
  pieces: [string, Numbers][];
}

export class Recorded implements Shown {
  readonly scene: THREE.Scene;
  private readonly pieces: Map<string, THREE.Object3D>;
  private readonly lastSeen = new Map<string, THREE.Vector3>();
  /** Null while one is on its way. */
  private readonly reels = new Map<number, Reel<Float32Array> | null>();

  /** `arrived` is called when there is more to show. */
  static async load(name: string, arrived: () => void): Promise<Recorded> {
    const models = await call<Models>("recorded_stage", { name });
    const model = async (glb: string) => (await new GLTFLoader().parseAsync(decode(glb), "")).scene;
    const hands = new Map<string, Hand>();
    for (const [side, glb] of Object.entries(models.hands)) hands.set(side, new Hand(await model(glb)));
    return new Recorded(name, models, models.objects ? await model(models.objects) : new THREE.Group(), hands, arrived);
  }

  private constructor(
    readonly name: string,
    readonly models: Models,
    objects: THREE.Object3D,
    private readonly hands: Map<string, Hand>,
    private readonly arrived: () => void,
  ) {
    this.pieces = new Map(objects.children.map((piece) => [piece.userData.name, piece]));
    this.scene = scenery(models.set, objects, ...[...hands.values()].map((hand) => hand.model));
  }

  seek(time: number): void {
    const { reel: length, rate } = this.models;
    const number = Math.floor(time / length);
    for (const kept of this.reels.keys()) if (Math.abs(kept - number) > 1) this.reels.delete(kept);
    const reel = this.reel(number);
    for (const hand of this.hands.values()) hand.show(null);
    if (!reel) return;
    if (reel.frames === length * rate) this.reel(number + 1);
    const frame = Math.min(Math.round((time - number * length) * rate), reel.frames - 1);
    for (const [side, numbers] of reel.hands) {
      const points = pointsOf([...numbers.subarray(frame * HAND_NUMBERS, (frame + 1) * HAND_NUMBERS)]);
      if (Number.isNaN(points[0].x)) continue;
      this.hands.get(side)?.show(points);
      this.lastSeen.set(side[0], points[MIDDLE_KNUCKLE]);
    }
    for (const [name, numbers] of reel.pieces) {
      this.pieces.get(name)?.position.fromArray(numbers, frame * POSE_NUMBERS);
      this.pieces.get(name)?.quaternion.fromArray(numbers, frame * POSE_NUMBERS + 3);
    }
  }

  /** It knows only the joints that a view follows, one of each hand. */
  positionOf(joint: string): THREE.Vector3 {
    return this.lastSeen.get(joint[0]) ?? yUp(this.models.set.actor);
  }

  private reel(number: number): Reel<Float32Array> | null {
    if (!this.reels.has(number) && online.value) this.fetch(number);
    return this.reels.get(number) ?? null;
  }

  private async fetch(number: number): Promise<void> {
    this.reels.set(number, null);
    try {
      const { frames, hands, pieces } = await call<Reel<string>>("recorded_reel", { name: this.name, number });
      const floats = <Key>([key, text]: [Key, string]): [Key, Float32Array] => [key, new Float32Array(decode(text))];
      this.reels.set(number, { frames, hands: hands.map(floats), pieces: pieces.map(floats) });
      this.arrived();
    } catch (error) {
      if (!(error instanceof Offline)) throw error;
      this.reels.delete(number);
    }
  }
}
