/** What is drawn over one character's motion, from actioncap/workflows/studio/stage/overlays.py. */

import * as THREE from "three";
import type { Surface } from "../../data";
import { make } from "../../dom";
import { decode } from "../../player";
import { surfaceGeometry, yUp } from "../../scenery";
import type { Task } from "../task";
import { BLUE, badge, dot, erase, line, paint, RED, TEAL, veil } from "./drawing";
import type { Triple } from "./handles";
import type { Seat } from "./seat";

/** A point for each frame, as 32-bit floats in base 64. */
type Track = string;

export interface OverlayData {
  /** Frames a second. */
  rate: number;
  misses?: { index: number; time: number; reason: string; mm: number; from: Triple; to: Triple }[];
  /** Of the right wrist and the left, as is the next. */
  paths?: Track[];
  envelopes?: Surface[];
  /** The points are in their object's frame. */
  contacts?: { object: string; start: number; end: number; points: Triple[] }[];
  scores?: { part: string; highest: number; places: Track; scores: number[] }[];
  eyes?: { places: Track; ahead: Track; up: Track };
}

export const HAND_COLORS = [BLUE, TEAL];
export const CONTACT = 0xe0218a;
/** From a part's lowest score to its highest. */
export const SCORE_COLORS = ["#8fd3a5", "#f5dc6b", "#f5a04c", "#ee6a5a"];
/** The near plane lies beyond the nose. */
const EYES = { fov: 70, near: 0.08 };
const [MOST_LABELS, MOST_CONTACTS] = [3, 400];

export class Overlays {
  private readonly marks = new THREE.Group();
  private readonly labels = make("div", "labels");
  private readonly touches = new THREE.InstancedMesh(
    new THREE.SphereGeometry(0.0035, 8, 4),
    paint(CONTACT),
    MOST_CONTACTS,
  );
  private updates: ((camera: THREE.PerspectiveCamera) => void)[] = [];
  private data: OverlayData = { rate: 1 };

  constructor(
    private readonly seat: Seat,
    private readonly task: Task,
  ) {
    seat.overlay.add(this.marks, Object.assign(this.touches, { frustumCulled: false, visible: false }));
    seat.panel.append(this.labels);
    seat.updates.add((camera) => void this.updates.map((update) => update(camera)));
  }

  show(data: OverlayData): void {
    erase(this.marks);
    [this.data, this.updates, this.touches.visible] = [data, [], false];
    const { paths = [], envelopes = [], misses = [], scores = [], contacts, eyes } = data;
    for (const [i, path] of paths.entries()) this.marks.add(line(unpacked(path), HAND_COLORS[i], true));
    // With only its far side drawn, what is within reach keeps its own colour.
    for (const [i, it] of envelopes.entries())
      this.marks.add(new THREE.Mesh(surfaceGeometry(it), veil(HAND_COLORS[i], 0.13, THREE.BackSide)));
    for (const { from, to } of misses)
      this.marks.add(line([yUp(from), yUp(to)], RED), dot(yUp(from), 0.006, RED), dot(yUp(to), 0.011, RED));
    for (const part of scores) this.score(part);
    if (contacts) this.updates.push(() => this.touch(contacts));
    if (eyes) this.lookThrough(eyes);
  }

  /** Where an action, or else the first that fails, should have got to. */
  missed(index: number | null): Triple | undefined {
    return this.data.misses?.find((miss) => index === null || miss.index === index)?.to;
  }

  /** Says why, beside the misses of the selected action and of those nearest in time. */
  label(camera: THREE.PerspectiveCamera): void {
    const { selected, time } = this.task;
    const remoteness = (miss: { index: number; time: number }) =>
      miss.index === selected.value ? -1 : Math.abs(miss.time - time.value);
    const nearest = (this.data.misses ?? []).toSorted((one, other) => remoteness(one) - remoteness(other));
    const { clientWidth: width, clientHeight: height } = this.seat.panel;
    const placed: DOMRect[] = [];
    this.labels.replaceChildren();
    for (const { index, reason, mm, to } of nearest.slice(0, MOST_LABELS)) {
      const [{ x, y, z }, result] = [yUp(to).project(camera), this.seat.character.results[index]];
      if (!result || result.ok || z > 1) continue;
      const title = make("b", "", `${result.action} ${result.target}, ${Math.round(mm)}\u00a0mm`);
      const label = this.labels.appendChild(make("p", "miss", title, reason));
      const left = THREE.MathUtils.clamp(((1 + x) / 2) * width + 10, 4, width - label.offsetWidth - 4);
      const top = THREE.MathUtils.clamp(
        ((1 - y) / 2) * height - label.offsetHeight - 10,
        48,
        height - 2 * label.offsetHeight,
      );
      label.style.translate = `${left}px ${top}px`;
      const box = label.getBoundingClientRect();
      if (placed.some((it) => it.left < box.right && box.left < it.right && it.top < box.bottom && box.top < it.bottom))
        label.remove();
      else placed.push(box);
    }
  }

  private score({ highest, places, scores }: NonNullable<OverlayData["scores"]>[number]): void {
    const [sprite, track] = [new THREE.Sprite(), unpacked(places)];
    sprite.scale.setScalar(0.055);
    this.marks.add(sprite);
    this.updates.push(() => {
      const score = scores[Math.min(Math.round(this.frame), scores.length - 1)];
      const band = Math.round(((SCORE_COLORS.length - 1) * (score - 1)) / (highest - 1));
      sprite.material = badge(String(score), SCORE_COLORS[Math.min(band, SCORE_COLORS.length - 1)]);
      sprite.position.copy(this.along(track));
    });
  }

  private touch(contacts: NonNullable<OverlayData["contacts"]>): void {
    const now = contacts.filter(({ start, end }) => start <= this.task.time.value && this.task.time.value <= end);
    const places = now.flatMap(({ object, points }) =>
      points.flatMap((point) => this.seat.stage.object(object)?.localToWorld(yUp(point)) ?? []),
    );
    const shown = places.slice(0, MOST_CONTACTS);
    for (const [i, place] of shown.entries()) this.touches.setMatrixAt(i, new THREE.Matrix4().setPosition(place));
    Object.assign(this.touches, { count: shown.length, visible: shown.length > 0 }).instanceMatrix.needsUpdate = true;
  }

  private lookThrough(eyes: NonNullable<OverlayData["eyes"]>): void {
    const [places, ahead, up] = [eyes.places, eyes.ahead, eyes.up].map(unpacked);
    this.updates.push((camera) => {
      camera.clearViewOffset();
      Object.assign(camera, EYES).position.copy(this.along(places));
      camera.up.copy(this.along(up));
      camera.lookAt(this.along(ahead).add(camera.position));
    });
  }

  private get frame(): number {
    return Math.max(this.task.time.value * this.data.rate, 0);
  }

  private along(track: THREE.Vector3[]): THREE.Vector3 {
    const at = (frame: number) => track[Math.min(frame, track.length - 1)];
    return at(Math.floor(this.frame))
      .clone()
      .lerp(at(Math.ceil(this.frame)), this.frame % 1);
  }
}

function unpacked(track: Track): THREE.Vector3[] {
  const numbers = new Float32Array(decode(track));
  return Array.from({ length: numbers.length / 3 }, (_, i) =>
    yUp([numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]]),
  );
}
