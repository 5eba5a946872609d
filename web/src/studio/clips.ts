/** A motion as actioncap/export/clips.py sends it: a still model, and clips that follow each other. */

import * as THREE from "three";
import type { StageSet } from "../data";
import { decode } from "../player";
import { Stage } from "../stage";

const [FRAME_RATE, CLIP_SECONDS] = [30, 2];

export interface SentClip {
  /** A node of the model or an object's id, what is animated, and the number of keys. */
  tracks: [number | string, "translation" | "rotation", number][];
  /** Of one track after another, as 32-bit floats in base 64. */
  keys: string;
}

/** It keeps its model while its clips are swapped. A clip is unpacked only when its time comes. */
export class ClipStage {
  clips: SentClip[] = [];
  private playing?: SentClip;

  static async load(key: string, glb: string, nodes: Record<string, number>, set: StageSet): Promise<ClipStage> {
    return new ClipStage(key, await Stage.load(decode(glb), nodes, set));
  }

  private constructor(
    /** Of the model and of what stands round it. */
    readonly key: string,
    private readonly stage: Stage,
  ) {}

  get scene(): THREE.Scene {
    return this.stage.scene;
  }

  seek(time: number): void {
    const index = Math.min(Math.floor(time / CLIP_SECONDS), this.clips.length - 1);
    if (this.playing !== this.clips[index]) {
      this.playing = this.clips[index];
      this.stage.play(this.unpacked(this.playing));
    }
    this.stage.seek(time - index * CLIP_SECONDS);
  }

  object(id: string): THREE.Object3D | undefined {
    return this.stage.object(id);
  }

  positionOf(joint: string): THREE.Vector3 {
    return this.stage.positionOf(joint);
  }

  private unpacked({ tracks, keys }: SentClip): THREE.AnimationClip {
    const values = new Float32Array(decode(keys));
    let end = 0;
    const unpack = ([target, path, count]: SentClip["tracks"][number]) => {
      const { uuid } = typeof target === "string" ? this.stage.object(target)! : this.stage.nodes[target];
      const times = Float32Array.from({ length: count }, (_, frame) => frame / FRAME_RATE);
      const start = end;
      end += count * (path === "rotation" ? 4 : 3);
      return path === "rotation"
        ? new THREE.QuaternionKeyframeTrack(`${uuid}.quaternion`, times, values.subarray(start, end))
        : new THREE.VectorKeyframeTrack(`${uuid}.position`, times, values.subarray(start, end));
    };
    return new THREE.AnimationClip("", CLIP_SECONDS, tracks.map(unpack));
  }
}
