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
  private data: PageData = { start: 0, duration: 1, steps: [], characters: [] };

  constructor(keys: HTMLElement) {
    this.scrub.addEventListener("input", () => this.pauseAt(this.scrub.valueAsNumber));
    this.button.addEventListener("click", () => this.play(!this.playing));
    keys.addEventListener("keydown", (event) => this.onKey(event));
  }

  load(data: PageData): void {
    this.data = data;
    this.scrub.max = String(data.duration);
    for (const lane of document.querySelectorAll(".lane")) lane.replaceChildren();
    for (const step of data.steps) {
      for (const side of step.hand === "both" ? ["right", "left"] : [step.hand])
        byId(`lane-${side}`).append(this.block(step));
    }
    this.seek(0);
  }

  play(playing: boolean): void {
    this.playing = playing;
    this.button.textContent = playing ? "Pause" : "Play";
  }

  advance(seconds: number): void {
    if (this.playing) this.seek((this.time + seconds * Number(this.speed.value)) % this.data.duration);
  }

  private pauseAt(time: number): void {
    this.play(false);
    this.seek(Math.min(Math.max(time, 0), this.data.duration));
  }

  seek(time: number): void {
    this.time = time;
    this.scrub.valueAsNumber = time;
    const { start, duration } = this.data;
    byId("clock").textContent = `${(start + time).toFixed(2)} / ${(start + duration).toFixed(2)} s`;
    byId("controls").style.setProperty("--now", percent(time / duration));
  }

  private onKey(event: KeyboardEvent): void {
    if (event.target instanceof HTMLSelectElement || (event.target as HTMLInputElement).type === "checkbox") return;
    if (event.key === " " && !(event.target instanceof HTMLButtonElement)) this.play(!this.playing);
    else if (event.key === "ArrowLeft") this.pauseAt(this.time - NUDGE);
    else if (event.key === "ArrowRight") this.pauseAt(this.time + NUDGE);
    else return;
    event.preventDefault();
  }

  private block(step: Step): HTMLElement {
    const failures = this.data.characters.flatMap(
      ({ name, results }) => (results[step.index]?.ok === false ? [`${name}: ${results[step.index].reason}`] : []), // a recorded person has no results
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
