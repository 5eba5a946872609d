/** What every view has round its models: lights, a floor, and a stool if the scene lacks a seat. */

import * as THREE from "three";
import type { StageSet, Surface } from "./data";

const BACKGROUND = 0xeef1f5;
/** From the hip joints down to the cushion, in metres. */
const SEAT_BELOW_HIPS = 0.09;

export function yUp([x, y, z]: [number, number, number]): THREE.Vector3 {
  return new THREE.Vector3(x, z, -y);
}

export function surfaceGeometry({ vertices, faces }: Surface): THREE.BufferGeometry {
  const geometry = new THREE.BufferGeometry().setFromPoints(vertices.map(yUp)).setIndex(faces);
  geometry.computeVertexNormals();
  return geometry;
}

export function scenery(set: StageSet, ...models: THREE.Object3D[]): THREE.Scene {
  for (const model of models) {
    model.traverse((part) => {
      part.castShadow = part.receiveShadow = true;
      part.frustumCulled = false; // a skinned mesh's bounds are those of its bind pose
    });
  }
  const scene = new THREE.Scene();
  scene.background = new THREE.Color(BACKGROUND);
  scene.fog = new THREE.Fog(BACKGROUND, 6, 14);
  return scene.add(...models, ...lights(set), floor(set), ...(set.stool ? stool(set) : []));
}

/** Frees what the GPU holds for these things. Whatever is drawn again is sent again. */
export function release(root: THREE.Object3D): void {
  root.traverse((part) => {
    const { geometry, material, skeleton, shadow } = part as THREE.SkinnedMesh & THREE.DirectionalLight;
    const materials = [material ?? []].flat();
    const textures = materials.flatMap((it) => Object.values(it).filter((value) => value instanceof THREE.Texture));
    for (const held of [geometry, skeleton, shadow, ...materials, ...textures]) held?.dispose();
  });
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
  const ground = new THREE.Mesh(new THREE.PlaneGeometry(40, 40), new THREE.MeshStandardMaterial({ color: 0xd9dde3 }));
  ground
    .rotateX(-Math.PI / 2)
    .position.copy(yUp(set.actor))
    .setY(set.floor);
  ground.receiveShadow = true;
  return ground;
}

function stool(set: StageSet): THREE.Mesh[] {
  const top = set.actor[2] - SEAT_BELOW_HIPS;
  const material = new THREE.MeshStandardMaterial({ color: 0xaab2bd });
  return [
    [0.19, 0.04],
    [0.025, top - set.floor],
  ].map(([radius, height]) => {
    const part = new THREE.Mesh(new THREE.CylinderGeometry(radius, radius, height), material);
    part.position.copy(yUp(set.actor)).setY(top - height / 2);
    part.castShadow = part.receiveShadow = true;
    return part;
  });
}
