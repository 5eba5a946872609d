/** The clock, its controls, and a lane of actions for each hand. */

import type { PageData, Step } from "./data";
import { byId, make } from "./dom";

/** Seconds that an arrow key moves by: one frame. */
const NUDGE = 1 / 30;

export class Timeline {
  time = 0;
  private playing = false;
  private readonly button = byId<HTMLButtonElement>("play");
  private readonly scrub = byId<HTMLInputElement>("scrub");
  private readonly speed = byId<HTMLSelectElement>("speed");

  constructor(private readonly data: PageData) {
    this.scrub.max = String(data.duration);
    this.scrub.addEventListener("input", () => this.pauseAt(this.scrub.valueAsNumber));
    this.button.addEventListener("click", () => this.play(!this.playing));
    addEventListener("keydown", (event) => this.onKey(event));
    for (const step of data.steps) {
      for (const side of step.hand === "both" ? ["right", "left"] : [step.hand])
        byId(`lane-${side}`).append(this.block(step));
    }
    this.show(0);
  }

  play(playing: boolean): void {
    this.playing = playing;
    this.button.textContent = playing ? "Pause" : "Play";
  }

  advance(seconds: number): void {
    if (this.playing) this.show((this.time + seconds * Number(this.speed.value)) % this.data.duration);
  }

  private pauseAt(time: number): void {
    this.play(false);
    this.show(Math.min(Math.max(time, 0), this.data.duration));
  }

  private show(time: number): void {
    this.time = time;
    this.scrub.valueAsNumber = time;
    byId("clock").textContent = `${time.toFixed(2)} / ${this.data.duration.toFixed(2)} s`;
    document.body.style.setProperty("--now", percent(time / this.data.duration));
  }

  private onKey(event: KeyboardEvent): void {
    if (event.target instanceof HTMLSelectElement) return;
    if (event.key === " " && !(event.target instanceof HTMLButtonElement)) this.play(!this.playing);
    else if (event.key === "ArrowLeft") this.pauseAt(this.time - NUDGE);
    else if (event.key === "ArrowRight") this.pauseAt(this.time + NUDGE);
    else return;
    event.preventDefault();
  }

  private block(step: Step): HTMLElement {
    const failures = this.data.characters.flatMap(({ name, results }) =>
      results[step.index].ok ? [] : [`${name}: ${results[step.index].reason}`],
    );
    const label = `${step.action} ${step.target}`;
    const block = make("button", failures.length ? "action failed" : "action", label);
    block.title = [label, ...failures].join("\n");
    block.style.left = percent(step.start / this.data.duration);
    block.style.width = percent((step.end - step.start) / this.data.duration);
    block.style.setProperty("--reach", percent((step.contact - step.start) / (step.end - step.start || 1)));
    block.addEventListener("click", () => this.pauseAt(step.contact));
    return block;
  }
}

function percent(share: number): string {
  return `${100 * share}%`;
}
