/** The handles as they are drawn: ghosts of the picked object and the goal, dots for via points, and the gizmo. */

import * as THREE from "three";
import { BLUE, dot, erase, line, ORANGE, veil } from "./drawing";
import { Gizmo } from "./gizmo";
import { type Handle, type Handles, keyOf, orientationOf } from "./handles";
import type { Seat } from "./seat";

const VIA_RADIUS = 0.013;

export interface Hit {
  handle: Handle;
  point: THREE.Vector3;
  /** The id of the object or of its control. A piece of several colours is a group of meshes. */
  piece?: string;
}

export class Markers {
  /** Within it Z is up. */
  readonly frame = new THREE.Group().rotateX(-Math.PI / 2);
  readonly gizmo = new Gizmo();
  private readonly marks = new THREE.Group();
  private marked = new Map<THREE.Object3D, Handle>();

  constructor(
    readonly seat: Seat,
    private readonly handles: Handles,
  ) {
    seat.overlay.add(this.frame.add(this.marks, this.gizmo));
    seat.updates.add((camera) => this.gizmo.resize(camera, seat.panel.clientHeight));
  }

  rebuild(): void {
    const { found, picked, current } = this.handles;
    erase(this.marks);
    this.marked = new Map();
    this.gizmo.fit(current);
    if (!this.seat.stage) return;
    for (const handle of found.value.handles) {
      const chosen = keyOf(handle) === picked.value;
      if (handle.kind === "via") this.mark(handle, dot(new THREE.Vector3(), VIA_RADIUS, ORANGE));
      if (handle.kind === "goal" || chosen) this.mark(handle, this.ghost(handle));
    }
    if (found.value.path.length)
      this.marks.add(
        line(
          found.value.path.map((it) => new THREE.Vector3(...it)),
          ORANGE,
        ),
      );
  }

  /** What a ray points at, and where. A via point goes before a goal, and that before any object. */
  hit(raycaster: THREE.Raycaster): Hit | undefined {
    const { handles } = this.handles.found.value;
    const objects = handles.filter((handle) => handle.kind === "object");
    const marks = [...this.marked].filter(([, handle]) => handle.kind !== "object" || !this.isAtHome(handle));
    const things = [...marks, ...objects.map((it) => [this.seat.stage.object(it.object), it] as const)];
    const hits = things.flatMap(([node, handle]) => {
      const [nearest] = node ? raycaster.intersectObject(node) : [];
      return nearest ? [{ ...nearest, handle, rank: ["via", "goal", "object"].indexOf(handle.kind) }] : [];
    });
    const [first] = hits.sort((one, other) => one.rank - other.rank || one.distance - other.distance);
    if (!first) return;
    const piece = first.object.userData.name ?? first.object.parent?.userData.name;
    return { handle: first.handle, point: this.frame.worldToLocal(first.point), piece };
  }

  /** Whether an object is where it starts, and so where its ghost is. */
  isAtHome({ object, position }: Handle): boolean {
    const place = this.seat.stage.object(object)?.getWorldPosition(new THREE.Vector3());
    return !place || this.frame.worldToLocal(place).distanceTo(new THREE.Vector3(...position)) < 0.001;
  }

  private mark(handle: Handle, mark: THREE.Object3D): void {
    mark.position.set(...handle.position);
    mark.quaternion.copy(orientationOf(handle));
    this.marks.add(mark);
    this.marked.set(mark, handle);
    mark.updateWorldMatrix(true, true);
  }

  private ghost({ kind, object, fixed }: Handle): THREE.Object3D {
    const copy = this.seat.stage.object(object)?.clone() ?? new THREE.Group();
    const material = kind === "object" ? veil(BLUE, fixed ? 0.15 : 0.35) : veil(ORANGE, 0.45);
    copy.traverse((part) => Object.assign(part, { castShadow: false }, part instanceof THREE.Mesh && { material }));
    copy.position.set(0, 0, 0);
    copy.rotation.set(Math.PI / 2, 0, 0);
    return Object.assign(new THREE.Group().add(copy), { userData: { borrowed: true } });
  }
}
