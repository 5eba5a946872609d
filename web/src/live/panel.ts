/** The buttons in VR. They float above the line of sight, clear of the work, and are pressed by holding a fingertip in them. */

import * as THREE from "three";
import { Board, buttonArea } from "./board";
import { type Control, controlsFor, headline, remark } from "./controls";
import type { State } from "./protocol";

/** From the eyes to the top of the panel, in metres. */
const PLACE = new THREE.Vector3(0, 0.2, -0.38);
const TILT = THREE.MathUtils.degToRad(22);
/** It comes along when the head has moved this many metres, or turned this far, since it was placed. */
const STRAYED = 0.25;
const TURNED = THREE.MathUtils.degToRad(60);
/** During a take the buttons come out when the head turns this near to them. A press always needs the second. */
const LOOKING = THREE.MathUtils.degToRad(20);
const FACING = THREE.MathUtils.degToRad(45);
/** Metres: a fingertip is in a button from this far in front of it to this far behind, and on its way within the third. */
const [IN_FRONT, BEHIND, REACHING] = [0.02, 0.08, 0.25];
/** Seconds: to hold a button, by its look; and how long a remark stays during a take. */
const HOLDS = { plain: 0.5, main: 0.5, risky: 2 };
const REMARK_STAYS = 3;
/** No frame counts for more of a hold than this, so that a stall presses nothing. */
const LONGEST_STEP = 0.1;

export class Panel {
  readonly board = new Board();
  private anchor: { place: THREE.Vector3; ahead: THREE.Vector3 } | null = null;
  private open = false;
  private hold: { control: Control; seconds: number } | null = null;
  /** After a press, the finger must come out before the next. */
  private spent = false;
  private time = 0;
  private said = { text: "", at: 0 };

  /** `head` is in the frame of the board's parent, and `tips` in the scene. Gives the button that has just been pressed. */
  update(time: number, state: State | null, head: THREE.Matrix4, tips: THREE.Vector3[]): Control | undefined {
    const step = THREE.MathUtils.clamp(time - this.time, 0, LONGEST_STEP);
    this.time = time;
    const eyes = new THREE.Vector3().setFromMatrixPosition(head);
    this.follow(eyes, new THREE.Vector3().setFromMatrixColumn(head, 0));
    const away = new THREE.Vector3(0, 0, -1).transformDirection(head).angleTo(this.board.position.clone().sub(eyes));
    const near = tips.map((tip) => this.board.worldToLocal(tip.clone())).filter((tip) => tip.length() < REACHING);
    const offered = state?.taken ? [] : controlsFor(state);
    const isIn = (control: Control) =>
      near.some(
        ({ x, y, z }) => -BEHIND < z && z < IN_FRONT && buttonArea(control).containsPoint(new THREE.Vector2(x, y)),
      );
    const recording = state?.status.phase === "recording";
    const reaching = near.length > 0;
    this.open = !recording || away < LOOKING || (this.open && reaching && away < FACING);

    const under = this.open && away < FACING ? offered.find(isIn) : undefined;
    this.spent &&= reaching && (under !== undefined || !offered.length);
    this.hold =
      under && !this.spent
        ? { control: under, seconds: this.hold?.control === under ? this.hold.seconds + step : 0 }
        : null;
    const share = this.hold ? this.hold.seconds / HOLDS[this.hold.control.look] : 0;
    this.board.showProgress(this.hold?.control, Math.min(share, 1));
    this.board.draw({
      headline: headline(state),
      recording,
      controls: this.open ? offered : [],
      ...this.words(state, recording),
    });
    if (share < 1) return undefined;
    this.spent = true;
    return under;
  }

  private follow(eyes: THREE.Vector3, right: THREE.Vector3): void {
    const ahead = THREE.Object3D.DEFAULT_UP.clone().cross(right).normalize(); // the same however far down they look
    const { anchor, board } = this;
    if (!anchor || (!this.hold && (anchor.place.distanceTo(eyes) > STRAYED || anchor.ahead.angleTo(ahead) > TURNED))) {
      this.anchor = { place: eyes, ahead };
      const heading = Math.atan2(-ahead.x, -ahead.z);
      board.position.copy(PLACE).applyAxisAngle(THREE.Object3D.DEFAULT_UP, heading).add(eyes);
      board.rotation.set(TILT, heading, 0, "YXZ");
    }
  }

  private words(state: State | null, recording: boolean): { remark: string; failed: boolean } {
    const { text, failed } = state?.taken ? { text: "Another headset is in use", failed: true } : remark(state);
    const hint = recording
      ? "Look up for the buttons"
      : state?.status.phase === "ready"
        ? "Hold a fingertip in a button"
        : "";
    if (this.said.text !== (text || hint)) this.said = { text: text || hint, at: this.time };
    return { remark: recording && !failed && this.time - this.said.at > REMARK_STAYS ? "" : this.said.text, failed };
  }
}
