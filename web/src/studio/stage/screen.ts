/** A 3D view for any of the studio's views: stages side by side, drawn when they, the camera or the clock change. */

import type { StageSet } from "../../data";
import { make } from "../../dom";
import { type View, Viewer } from "../../viewer";
import type { Signal } from "../signal";
import { emptyState } from "../widgets";

const MOST_COLUMNS = 4;

export class Screen {
  readonly canvas = make("canvas", "") as HTMLCanvasElement;
  readonly element = make("div", "screen", this.canvas);
  /** Each is called after every drawing. */
  readonly afterDrawing = new Set<() => void>();
  /** There is none until something is shown, or without WebGL. */
  viewer?: Viewer;
  views: View[] = [];
  private readonly panels = this.element.appendChild(make("div", "panels"));
  private readonly cover = this.element.appendChild(make("div", "cover"));
  private readonly status = this.element.appendChild(make("p", "status"));
  private frame = 0;

  constructor(private readonly time: Signal<number>) {
    this.status.role = "status";
    time.watch(() => this.drawSoon());
  }

  /** The camera is placed by the first set, and then stays unless `afresh`. The stages that go are freed. */
  show(views: View[], set: StageSet, afresh = false): void {
    this.views = views;
    this.panels.style.setProperty("--columns", `${Math.ceil(views.length / Math.ceil(views.length / MOST_COLUMNS))}`);
    this.panels.replaceChildren(...views.map(({ panel }) => panel));
    try {
      this.viewer ??= new Viewer(this.canvas, views, set, () => this.drawSoon());
    } catch {
      this.instead("No 3D view", "This browser doesn't offer WebGL 2. Everything else works without it.");
      return;
    }
    this.viewer.swap(views, set);
    if (afresh) this.viewer.follow(null);
    this.cover.hidden = true;
  }

  /** Covers the view with words, until the next `show`. */
  instead(heading: string, advice: string): void {
    this.cover.replaceChildren(emptyState(heading, advice));
    this.cover.hidden = false;
  }

  /** A few words in the corner of the view, or none. */
  say(words: string, failed = false): void {
    this.status.textContent = words;
    this.status.classList.toggle("failed", failed);
  }

  /** Needed after a change to a stage. */
  redraw(): void {
    this.viewer?.invalidate();
  }

  /** So a page at rest asks for no frames. One that is hidden now is resized, and so drawn, when it is shown. */
  private drawSoon(): void {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (this.canvas.clientWidth && this.viewer?.draw(this.time.value)) for (const after of this.afterDrawing) after();
    });
  }
}

/** The place of one stage on a screen, with a title and lines of text in its corner. */
export function panel(title = "", ...lines: HTMLElement[]): HTMLElement {
  return make("section", "panel", make("h2", "", title), ...lines);
}
