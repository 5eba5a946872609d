/** The picture on the panel in VR: a line of status, a remark, and a row of buttons. Metres, from its top middle. */

import * as THREE from "three";
import type { Control } from "./controls";

const [WIDTH, HEIGHT, PIXELS_PER_METRE] = [0.28, 0.14, 3600];
const BUTTON = { width: 0.08, height: 0.045, top: 0.006, pitch: 0.092 };
const [STATUS_TOP, LINE] = [0.06, 0.026];
const COLORS = {
  plain: "#4a5666",
  main: "#2b62b3",
  risky: "#8f2f21",
  back: "#1d2530",
  live: "#ff5a47",
  failed: "#ffb4a6",
};

export interface Content {
  headline: string;
  remark: string;
  failed: boolean;
  recording: boolean;
  controls: Control[];
}

/** Discard has a place of its own, so that no habit leads to it. */
export function buttonArea({ command }: Control): THREE.Box2 {
  const column = { "line up": -1, mark: -1, start: 0, stop: 0, discard: 1 }[command];
  const centre = new THREE.Vector2(column * BUTTON.pitch, -BUTTON.top - BUTTON.height / 2);
  return new THREE.Box2().setFromCenterAndSize(centre, new THREE.Vector2(BUTTON.width, BUTTON.height));
}

export class Board extends THREE.Group {
  private readonly pen: CanvasRenderingContext2D;
  private readonly texture: THREE.CanvasTexture;
  private readonly bar = overlay(new THREE.PlaneGeometry(1, 0.005).translate(0.5, 0, 0), { color: COLORS.main }, 2);
  private drawn = "";

  constructor() {
    super();
    const size = { width: Math.round(WIDTH * PIXELS_PER_METRE), height: Math.round(HEIGHT * PIXELS_PER_METRE) };
    const canvas = Object.assign(document.createElement("canvas"), size);
    this.pen = canvas.getContext("2d")!;
    this.texture = Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace, anisotropy: 4 });
    const face = new THREE.PlaneGeometry(WIDTH, HEIGHT).translate(0, -HEIGHT / 2, 0);
    this.add(overlay(face, { map: this.texture, alphaTest: 0.5, alphaToCoverage: true }, 1), this.bar);
  }

  /** How far the press of a button has got, from 0 to 1. */
  showProgress(control: Control | undefined, share: number): void {
    this.bar.visible = control !== undefined;
    if (!control) return;
    const { min } = buttonArea(control);
    this.bar.position.set(min.x, min.y - 0.0045, 0);
    this.bar.scale.x = BUTTON.width * share;
  }

  draw(content: Content): void {
    const wanted = JSON.stringify(content);
    if (this.drawn === wanted) return;
    this.drawn = wanted;
    this.pen.reset();
    this.pen.translate((WIDTH / 2) * PIXELS_PER_METRE, 0);
    for (const control of content.controls) {
      const { min, max } = buttonArea(control);
      this.label(
        control.label,
        (min.x + max.x) / 2,
        -max.y,
        BUTTON.height,
        0.016,
        "white",
        COLORS[control.look],
        BUTTON.width,
      );
    }
    const headline = content.recording ? `● ${content.headline}` : content.headline;
    this.label(headline, 0, STATUS_TOP, LINE, 0.015, content.recording ? COLORS.live : "white", COLORS.back);
    if (content.remark) {
      this.label(
        content.remark,
        0,
        STATUS_TOP + LINE + 0.003,
        0.021,
        0.011,
        content.failed ? COLORS.failed : "white",
        COLORS.back,
      );
    }
    this.texture.needsUpdate = true;
  }

  /** Text on a rounded plate, which is as wide as the text unless a width is given. */
  private label(
    text: string,
    x: number,
    top: number,
    height: number,
    size: number,
    ink: string,
    plate: string,
    width?: number,
  ): void {
    const { pen } = this;
    const [middle, y, tall, widest] = [x, top, height, WIDTH].map((metres) => metres * PIXELS_PER_METRE);
    pen.font = `500 ${size * PIXELS_PER_METRE}px system-ui, sans-serif`;
    let shown = text.slice(0, 100);
    while (pen.measureText(shown).width > widest - tall) shown = `${shown.slice(0, -2)}…`;
    const wide = width ? width * PIXELS_PER_METRE : pen.measureText(shown).width + tall;
    pen.beginPath();
    pen.roundRect(middle - wide / 2, y, wide, tall, 0.008 * PIXELS_PER_METRE);
    pen.fillStyle = plate;
    pen.fill();
    Object.assign(pen, { fillStyle: ink, textAlign: "center", textBaseline: "middle" });
    pen.fillText(shown, middle, y + tall / 2);
  }
}

/** It is drawn over the scene, so that no roof or shelf can hide it. Only the hands come later. */
function overlay(
  geometry: THREE.BufferGeometry,
  look: THREE.MeshBasicMaterialParameters,
  renderOrder: number,
): THREE.Mesh {
  const material = new THREE.MeshBasicMaterial({ ...look, depthFunc: THREE.AlwaysDepth, fog: false });
  return Object.assign(new THREE.Mesh(geometry, material), { renderOrder });
}
