/** What can be dragged, which of that is picked, and the edits that come of moving it. Metres and radians, Z up. */

import * as THREE from "three";
import { call, latestOnly } from "../api";
import { Signal } from "../signal";
import type { Task } from "../task";
import { callOnText, type Edit, settled } from "./played";

export type Triple = [number, number, number];
export type Hand = "right" | "left" | "both";

export interface Handle {
  kind: "object" | "goal" | "via";
  /** The object, or the one that the action moves. */
  object: string;
  fixed?: boolean;
  /** How far above its position its arrows are. */
  lift?: number;
  /** Its number among the action's via points. */
  via?: number;
  position: Triple;
  /** Roll, pitch and yaw. */
  rotation: Triple;
  /** For the goal of a control, the one way that it can go. */
  joint?: { angular: boolean; axis: Triple; through: Triple; value: number; limits: (number | null)[] };
}

export interface Offer {
  label: string;
  tag: string;
  target: string;
  unit: "degrees" | "mm" | null;
  value: number | null;
  limits: (number | null)[];
}

interface Found {
  handles: Handle[];
  /** The way of the selected action's object. */
  path: Triple[];
  /** The object that the next two are for. */
  offeredFor?: string;
  offers: Offer[];
  hand: Hand;
}

export function keyOf({ kind, object, via }: Pick<Handle, "kind"> & Partial<Handle>): string {
  return kind === "goal" ? kind : `${kind} ${via ?? object}`;
}

/** Where its arrows and its ring are. */
export function centreOf({ joint, position: [x, y, z], lift = 0 }: Handle): THREE.Vector3 {
  return joint ? new THREE.Vector3(...joint.through) : new THREE.Vector3(x, y, z + lift);
}

export function orientationOf({ rotation }: Handle): THREE.Quaternion {
  return new THREE.Quaternion().setFromEuler(new THREE.Euler(...rotation, "ZYX"));
}

/** Shifted along an axis, or turned about it. A control's goal stops at its limits. */
export function moved(handle: Handle, axis: THREE.Vector3, amount: number, turning: boolean): Handle {
  let { joint } = handle;
  if (joint) {
    const value = THREE.MathUtils.clamp(
      joint.value + amount,
      joint.limits[0] ?? -Infinity,
      joint.limits[1] ?? Infinity,
    );
    const through = new THREE.Vector3(...joint.through).addScaledVector(axis, turning ? 0 : value - joint.value);
    [amount, joint] = [value - joint.value, { ...joint, value, through: through.toArray() }];
  }
  const position = new THREE.Vector3(...handle.position);
  if (!turning) return { ...handle, joint, position: position.addScaledVector(axis, amount).toArray() };
  const pivot = new THREE.Vector3(...(joint?.through ?? handle.position));
  const turn = new THREE.Quaternion().setFromAxisAngle(axis, amount);
  const { x, y, z } = new THREE.Euler().setFromQuaternion(turn.clone().multiply(orientationOf(handle)), "ZYX");
  return {
    ...handle,
    joint,
    position: position.sub(pivot).applyQuaternion(turn).add(pivot).toArray(),
    rotation: [x, y, z],
  };
}

export class Handles {
  /** As `keyOf` gives it. */
  readonly picked = new Signal<string | null>(null);
  /** The id of the piece that was clicked, which may be one of the picked object's controls. */
  readonly clicked = new Signal<string | null>(null);
  readonly found = new Signal<Found>({ handles: [], path: [], offers: [], hand: "right" });
  /** While it is set, the handles stay where the user has them. */
  dragging = false;
  readonly refresh = latestOnly(() => this.fetch());
  private queue: Promise<unknown> = Promise.resolve();
  private edits = { begun: 0, done: 0 };
  /** The arguments of a move that waits for the motion. Further moves of its handle join it. */
  private unsent: { key: string; args: object } | null = null;

  constructor(private readonly task: Task) {
    for (const cause of [task.motion, task.selected, this.picked]) cause.watch(() => void this.refresh());
  }

  get current(): Handle | undefined {
    return this.found.value.handles.find((handle) => keyOf(handle) === this.picked.value);
  }

  /** For the control that was clicked, or else for all of the picked object. */
  get offers(): Offer[] {
    const { offeredFor, offers } = this.found.value;
    const own = offers.filter(({ target }) => target === this.clicked.value && target !== offeredFor);
    return offeredFor !== this.current?.object ? [] : own.length ? own : offers;
  }

  /** Shows a handle in another place, and edits nothing. */
  show(handle: Handle): void {
    const handles = this.found.value.handles.map((it) => (keyOf(it) === keyOf(handle) ? handle : it));
    this.found.value = { ...this.found.value, handles };
  }

  /** Writes what differs between the two. */
  move(from: Handle, to: Handle): void {
    this.show(to);
    const differ = (part: "position" | "rotation") => to[part].some((it, i) => Math.abs(it - from[part][i]) > 1e-9);
    const parts = (["position", "rotation"] as const).filter(differ).map((part) => [part, to[part]]);
    if (to.joint ? to.joint.value === from.joint?.value : !parts.length) return;
    const step = this.task.selected.value;
    const [key, change] = [`${step} ${keyOf(to)}`, to.joint ? { value: to.joint.value } : Object.fromEntries(parts)];
    if (this.unsent?.key === key) return void Object.assign(this.unsent.args, change);
    const unsent = {
      key,
      args: { ...{ object: { name: to.object }, goal: { step }, via: { step, via: to.via } }[to.kind], ...change },
    };
    this.unsent = unsent;
    this.inTurn(async () => {
      await settled(this.task).finally(() => {
        if (this.unsent === unsent) this.unsent = null;
      });
      await this.apply(await callOnText(this.task, to.joint ? "set_goal_value" : `move_${to.kind}`, unsent.args));
    });
  }

  addVia(): void {
    const step = this.task.selected.value;
    this.inTurn(async () => {
      const [edit, via] = await callOnText<[Edit, number]>(this.task, "add_via", { step });
      await this.apply(edit, step);
      this.picked.value = keyOf({ kind: "via", via });
    });
  }

  removeVia({ via }: Handle): void {
    const step = this.task.selected.value;
    this.picked.value = "goal";
    this.inTurn(async () => this.apply(await callOnText(this.task, "remove_via", { step, via }), step));
  }

  /** After a step, or at the end. Its goal is then picked, if that is a place. */
  addAction(name: string, { label, tag }: Offer, hand: Hand, after: number | null, value: number): void {
    this.inTurn(async () => {
      const args = { name, label, hand, after, value };
      await this.apply(...(await callOnText<[Edit, number]>(this.task, "add_action", args)));
      if (tag === "PickAndPlace" || tag === "Translate") this.picked.value = "goal";
    });
  }

  /** With a step, that is selected once it has been played. */
  private async apply(edit: Edit, step?: number | null): Promise<void> {
    await this.task.files.rewrite(...edit);
    if (step === undefined) return;
    await settled(this.task);
    this.task.selected.value = step;
  }

  /** A failure is left to the page's notice, and the next edit goes ahead. */
  private inTurn(edit: () => Promise<void>): void {
    this.edits.begun++;
    const done = this.queue.then(edit);
    this.queue = done.catch(() => {});
    done.finally(() => {
      this.edits.done++;
      this.refresh();
    });
  }

  private async fetch(): Promise<void> {
    const [{ task }, { begun, done }] = [this, this.edits];
    if (begun > done) return;
    await settled(task).catch(() => {}); // the last good motion has handles too
    if (!task.played) return;
    const name = this.picked.value?.match(/^object (.*)/)?.[1] ?? null;
    const found = await call<Found>("handles", { played: task.played, name, step: task.selected.value }).catch(
      () => null,
    );
    if (found && begun === this.edits.begun && !this.dragging) this.found.value = found;
  }
}
