/** Characters side by side above a timeline, in the elements of actioncap/data/player.html. */

import type { Character, PageData } from "./data";
import { byId, make } from "./dom";
import type { Stage } from "./stage";
import { Timeline } from "./timeline";
import { Viewer } from "./viewer";

const MOST_COLUMNS = 4;
const MOST_FAILURES_LISTED = 4;

export class Player {
  /** Whether to stop the clock, because nobody is looking. */
  resting = false;
  readonly timeline: Timeline;
  private readonly view = byId<HTMLSelectElement>("view");
  private viewer?: Viewer;

  /** The keys work while the focus is within `keys`. */
  constructor(keys: HTMLElement) {
    this.timeline = new Timeline(keys);
    this.view.addEventListener("change", () =>
      this.viewer?.follow(this.view.value === "body" ? null : this.view.value),
    );
  }

  /** The timeline and the verdicts, which need no WebGL. */
  describe(replay: PageData): void {
    const count = replay.characters.length;
    this.timeline.load(replay);
    byId("panels").style.setProperty("--columns", String(Math.ceil(count / Math.ceil(count / MOST_COLUMNS))));
    byId("panels").replaceChildren(...replay.characters.map(panelFor));
  }

  /** The replay that was last described, with a stage for each of its characters. */
  show({ characters }: PageData, stages: Stage[]): void {
    const panels = byId("panels").children as HTMLCollectionOf<HTMLElement>;
    const views = stages.map((stage, i) => ({ stage, panel: panels[i], actor: characters[i].set.actor }));
    this.view.value = "body";
    if (this.viewer) this.viewer.show(views, characters[0].set);
    else this.viewer = new Viewer(byId("canvas"), views, characters[0].set);
  }

  /** Draw now, as is needed after a change to a stage. */
  redraw(): void {
    this.viewer?.draw(this.timeline.time, true);
  }

  run(): void {
    let before: number | undefined;
    const tick = (now: number) => {
      if (!this.resting) this.timeline.advance((now - (before ?? now)) / 1000);
      before = now;
      this.viewer?.draw(this.timeline.time);
      document.body.dataset.state = "ready";
      requestAnimationFrame(tick);
    };
    this.timeline.play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
    requestAnimationFrame(tick);
  }
}

export function decode(base64: string): ArrayBuffer {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i); // many times as fast as Uint8Array.from
  return bytes.buffer;
}

export function apologise(error: unknown): void {
  byId("note").textContent = `The 3D view can't be shown; it needs WebGL 2. ${error}`;
  document.body.dataset.state = "failed";
}

function panelFor({ name, scene, stature, results }: Character): HTMLElement {
  const failed = results.filter((result) => !result.ok);
  const verdict = `${results.length - failed.length} of ${results.length} actions done`;
  const reasons = failed
    .slice(0, MOST_FAILURES_LISTED)
    .map(({ action, target, reason, miss_mm }) => `${action} ${target}: ${reason} (${Math.round(miss_mm)} mm)`);
  return make(
    "section",
    "panel",
    make("h2", "", name, " ", make("small", "", `${stature.toFixed(2)} m${scene ? `, in ${scene}` : ""}`)),
    make("p", failed.length ? "verdict failed" : "verdict", results.length ? verdict : ""),
    ...reasons.map((reason) => make("p", "reason", reason)),
  );
}
