/** One character's place in the pane. It outlasts its stages, so that what is drawn over them never flickers. */

import * as THREE from "three";
import { make } from "../../dom";
import type { View } from "../../viewer";
import type { ClipStage } from "../clips";
import type { Performer } from "../task";
import { panel } from "./screen";

/** The picture is raised by this share of its height, since the card covers the bottom of it. */
const RAISED = 0.08;

export class Seat implements View {
  readonly overlay = new THREE.Scene();
  readonly panel = panel();
  /** Each brings something up to date just before a drawing, and may move the camera. */
  readonly updates = new Set<(camera: THREE.PerspectiveCamera) => void>();
  stage!: ClipStage;
  character!: Performer;
  private readonly verdict = this.panel.appendChild(make("p", ""));

  get actor(): Performer["set"]["actor"] {
    return this.character.set.actor;
  }

  readonly aim = (camera: THREE.PerspectiveCamera): void => {
    camera.setViewOffset(camera.aspect, 1, 0, RAISED, camera.aspect, 1);
    for (const update of this.updates) update(camera);
  };

  take(character: Performer, stage: ClipStage): this {
    [this.character, this.stage] = [character, stage];
    const { name, stature, results } = character;
    const done = results.filter((result) => result.ok).length;
    this.panel.firstElementChild!.replaceChildren(name, " ", make("small", "quiet", `${stature.toFixed(2)} m`));
    this.verdict.textContent = results.length ? `${done} of ${results.length} actions done` : "No actions yet";
    this.verdict.className = done < results.length ? "failed" : "quiet";
    return this;
  }
}
