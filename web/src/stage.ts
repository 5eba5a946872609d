/** One character in its own copy of the scene, with lights and a floor. */

import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { StageSet } from "./data";

const BACKGROUND = 0xeef1f5;
/** From the hip joints down to the cushion, in metres. */
const SEAT_BELOW_HIPS = 0.09;

export function yUp([x, y, z]: [number, number, number]): THREE.Vector3 {
  return new THREE.Vector3(x, z, -y);
}

export class Stage {
  readonly scene = new THREE.Scene();
  private readonly mixer: THREE.AnimationMixer;
  private readonly action: THREE.AnimationAction;

  static async load(glb: ArrayBuffer, nodes: Record<string, number>, set: StageSet): Promise<Stage> {
    const { scene, animations, parser } = await new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).parseAsync(glb, "");
    const joints = new Map<string, THREE.Object3D>();
    for (const [joint, node] of Object.entries(nodes)) joints.set(joint, await parser.getDependency("node", node));
    return new Stage(scene, animations[0], joints, set);
  }

  private constructor(
    model: THREE.Group,
    clip: THREE.AnimationClip,
    private readonly joints: Map<string, THREE.Object3D>,
    set: StageSet,
  ) {
    model.traverse((part) => {
      part.castShadow = part.receiveShadow = true;
      part.frustumCulled = false; // a skinned mesh's bounds are those of its bind pose
    });
    this.scene.background = new THREE.Color(BACKGROUND);
    this.scene.fog = new THREE.Fog(BACKGROUND, 6, 14);
    this.scene.add(model, ...lights(set), floor(set), ...(set.stool ? stool(set) : []));
    this.mixer = new THREE.AnimationMixer(model);
    this.action = this.mixer.clipAction(clip).play();
  }

  seek(time: number): void {
    this.action.time = time;
    this.mixer.update(0);
  }

  positionOf(joint: string): THREE.Vector3 {
    return this.joints.get(joint)!.getWorldPosition(new THREE.Vector3());
  }
}

function lights(set: StageSet): THREE.Object3D[] {
  const sun = new THREE.DirectionalLight(0xffffff, 1.9);
  sun.target.position.copy(yUp(set.actor));
  sun.position.set(2, 5, 1.5).applyAxisAngle(THREE.Object3D.DEFAULT_UP, set.heading).add(sun.target.position);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(2048);
  sun.shadow.normalBias = 0.006;
  sun.shadow.radius = 3;
  Object.assign(sun.shadow.camera, { left: -1.8, right: 1.8, top: 1.8, bottom: -1.8, far: 10 });
  return [sun, sun.target, new THREE.HemisphereLight(0xffffff, 0x9a948c, 1.6)];
}

function floor(set: StageSet): THREE.Mesh {
  const disc = new THREE.Mesh(new THREE.CircleGeometry(20), new THREE.MeshStandardMaterial({ color: 0xd9dde3 }));
  disc.rotateX(-Math.PI / 2).position.copy(yUp(set.actor)).setY(set.floor);
  disc.receiveShadow = true;
  return disc;
}

function stool(set: StageSet): THREE.Mesh[] {
  const top = set.actor[2] - SEAT_BELOW_HIPS;
  const material = new THREE.MeshStandardMaterial({ color: 0xaab2bd });
  return [[0.19, 0.04], [0.025, top - set.floor]].map(([radius, height]) => {
    const part = new THREE.Mesh(new THREE.CylinderGeometry(radius, radius, height), material);
    part.position.copy(yUp(set.actor)).setY(top - height / 2);
    part.castShadow = part.receiveShadow = true;
    return part;
  });
}
