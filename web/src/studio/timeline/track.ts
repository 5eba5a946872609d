/** A stretch of time that is zoomed and scrolled. What lies on it is placed by `--from` and `--to`, in seconds. */

import { make } from "../../dom";
import { Signal } from "../signal";

/** Pixels a second: the least that is chosen unasked, and the most. */
const [READABLE, CLOSEST] = [24, 2000];
/** Room after the end, to drag the last edge into. */
const SPARE = 1.06;

export class Track {
  readonly content = make("div", "track");
  readonly element = make("div", "scroller", this.content);
  /** What is worth drawing: the seconds in view with a margin, and the pixels that each second takes. */
  readonly window = new Signal({ from: 0, to: 0, scale: READABLE });
  private duration = 1;
  /** Null until the user zooms. */
  private chosenScale: number | null = null;

  constructor() {
    new ResizeObserver(() => this.layOut()).observe(this.element);
    this.element.addEventListener("scroll", () => {
      const { from, to, scale } = this.window.value;
      const { scrollLeft, clientWidth } = this.element;
      if (scrollLeft < from * scale || scrollLeft + clientWidth > to * scale) this.layOut();
    });
    this.element.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
  }

  get scale(): number {
    return this.window.value.scale;
  }

  setDuration(seconds: number): void {
    this.duration = Math.max(seconds, 1);
    this.layOut();
  }

  timeAt(clientX: number): number {
    return (clientX - this.content.getBoundingClientRect().left) / this.scale;
  }

  /** The moment `about` stays where it is on the screen. */
  zoom(factor: number, about: number): void {
    const offset = Math.min(Math.max(about * this.scale - this.element.scrollLeft, 0), this.element.clientWidth);
    this.chosenScale = Math.min(this.scale * factor, CLOSEST);
    this.layOut((scale) => about * scale - offset);
  }

  reveal(time: number): void {
    const [place, { scrollLeft, clientWidth }] = [time * this.scale, this.element];
    if (place < scrollLeft || place > scrollLeft + clientWidth) this.element.scrollLeft = place - clientWidth / 5;
  }

  private layOut(scroll?: (scale: number) => number): void {
    const width = this.element.clientWidth;
    if (!width) return;
    const scale = Math.max(this.chosenScale ?? READABLE, width / (SPARE * this.duration));
    this.content.style.width = `${Math.floor(SPARE * this.duration * scale)}px`;
    this.content.style.setProperty("--scale", `${scale}px`);
    if (scroll) this.element.scrollLeft = scroll(scale);
    const left = this.element.scrollLeft;
    this.window.value = { from: (left - width) / scale, to: (left + 2 * width) / scale, scale };
  }

  private onWheel(event: WheelEvent): void {
    if (event.ctrlKey || event.metaKey) this.zoom(2 ** (-event.deltaY / 200), this.timeAt(event.clientX));
    else this.element.scrollLeft += event.deltaX + event.deltaY;
    event.preventDefault();
  }
}

export function placed(element: HTMLElement, from: number, to = from): HTMLElement {
  element.classList.add("placed");
  element.style.setProperty("--from", `${from}`);
  element.style.setProperty("--to", `${to}`);
  return element;
}
