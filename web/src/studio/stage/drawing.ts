/** The marks that are drawn over a stage. They are unlit, and most show through whatever is in front. */

import * as THREE from "three";
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";

export const [BLUE, RED, ORANGE, TEAL] = [0x2b62b3, 0xb3321f, 0xc96a00, 0x0b8277];

const paints = new Map<string, THREE.Material>();

/** Materials are kept, and with them their compiled shaders. */
function kept<T extends THREE.Material>(key: string, create: () => T): T {
  if (!paints.has(key)) paints.set(key, create());
  return paints.get(key) as T;
}

export function paint(color: number): THREE.MeshBasicMaterial {
  return kept(`paint ${color}`, () => new THREE.MeshBasicMaterial({ color, depthTest: false, transparent: true }));
}

/** See-through, and hidden by what is in front. On a surface it is a tint. */
export function veil(color: number, opacity: number, side: THREE.Side = THREE.FrontSide): THREE.MeshBasicMaterial {
  const onTop = { polygonOffset: true, polygonOffsetFactor: -1, polygonOffsetUnits: -4 };
  const options = { color, opacity, transparent: true, depthWrite: false, side, ...onTop };
  return kept(`veil ${color} ${opacity} ${side}`, () => new THREE.MeshBasicMaterial(options));
}

export function line(points: THREE.Vector3[], color: number, depthTest = false): Line2 {
  const options = { color, linewidth: 2.5, depthTest, transparent: true };
  const material = kept(`line ${color} ${depthTest}`, () => new LineMaterial(options));
  return new Line2(new LineGeometry().setFromPoints(points), material);
}

export function dot(at: THREE.Vector3, radius: number, color: number): THREE.Mesh {
  const ball = new THREE.Mesh(new THREE.SphereGeometry(radius, 16, 8), paint(color));
  ball.position.copy(at);
  return ball;
}

/** A disc with a number on it. */
export function badge(text: string, color: string): THREE.SpriteMaterial {
  return kept(`badge ${text} ${color}`, () => {
    const pen = Object.assign(document.createElement("canvas"), { width: 64, height: 64 }).getContext("2d")!;
    Object.assign(pen, { fillStyle: color, strokeStyle: "white", lineWidth: 5 });
    pen.arc(32, 32, 29, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
    Object.assign(pen, { fillStyle: "#1d2530", font: "bold 38px sans-serif", textAlign: "center" });
    pen.fillText(text, 32, 46);
    const map = Object.assign(new THREE.CanvasTexture(pen.canvas), { colorSpace: THREE.SRGBColorSpace });
    return new THREE.SpriteMaterial({ map, depthTest: false });
  });
}

/** Takes away a group's marks and frees their shapes, but for those that are `userData.borrowed` from a stage. */
export function erase(group: THREE.Object3D): void {
  for (const mark of group.children)
    if (!mark.userData.borrowed) mark.traverse((part) => part instanceof THREE.Mesh && part.geometry.dispose());
  group.clear();
}
