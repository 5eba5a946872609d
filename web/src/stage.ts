/** One character in its own copy of the scene. */

import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { StageSet } from "./data";
import { scenery } from "./scenery";
import type { Shown } from "./viewer";

export class Stage implements Shown {
  readonly scene: THREE.Scene;
  private readonly named = new Map<string, THREE.Object3D>();
  private readonly mixer: THREE.AnimationMixer;
  private action: THREE.AnimationAction;

  static async load(glb: ArrayBuffer, joints: Record<string, number>, set: StageSet): Promise<Stage> {
    const { scene, animations, parser } = await new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).parseAsync(glb, "");
    return new Stage(scene, animations[0], await parser.getDependencies("node"), joints, set);
  }

  private constructor(
    model: THREE.Group,
    clip: THREE.AnimationClip,
    /** By their indices in the file. */
    readonly nodes: THREE.Object3D[],
    private readonly joints: Record<string, number>,
    set: StageSet,
  ) {
    this.scene = scenery(set, model);
    model.traverse((node) => this.named.set(node.userData.name, node));
    this.mixer = new THREE.AnimationMixer(model);
    this.action = this.mixer.clipAction(clip).play();
  }

  /** In place of the clip before. What only that one moved goes back to where the model has it. */
  play(clip: THREE.AnimationClip): void {
    this.mixer.uncacheAction(this.action.stop().getClip());
    this.action = this.mixer.clipAction(clip).play();
  }

  seek(time: number): void {
    this.action.time = time;
    this.mixer.update(0);
  }

  /** The node of an object or of a control's part. These come last in the file, so a bone of the same name gives way. */
  object(id: string): THREE.Object3D | undefined {
    return this.named.get(id);
  }

  positionOf(joint: string): THREE.Vector3 {
    return this.nodes[this.joints[joint]].getWorldPosition(new THREE.Vector3());
  }
}
