/** A stretch of time that is zoomed and scrolled. What lies on it is placed by `--from` and `--to`, in seconds. */

import { make } from "../../dom";
import { Signal } from "../signal";

/** Pixels a second: the least that is chosen unasked, and the most. */
const [READABLE, CLOSEST] = [48, 2000];
/** Room after the end, to drag the last edge into: a share of the duration, up to so many seconds. */
const [SPARE, MOST_SPARE] = [0.06, 5];
/** Pixels: a press that moves less is a click. */
const SLIP = 3;

interface Drag {
  /** Given the seconds that the pointer has gone, it gives the time of the guide and its words. */
  move(seconds: number): [number, string];
  /** When it is let go, whether or not it has moved. */
  drop(moved: boolean): unknown;
}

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
    this.duration = Math.max(seconds, 1) + Math.min(SPARE * Math.max(seconds, 1), MOST_SPARE);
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

  /** A guide follows the pointer until it is let go. Escape gives up. */
  drag(press: PointerEvent, { move, drop }: Drag): void {
    const guide = this.content.appendChild(make("div", "guide"));
    const [listening, grabbed] = [new AbortController(), this.timeAt(press.clientX)];
    let moved = false;
    const stop = () => {
      listening.abort();
      guide.remove();
    };
    const follow = ({ clientX }: PointerEvent) => {
      moved ||= Math.abs(clientX - press.clientX) >= SLIP;
      if (!moved) return;
      const [time, words] = move(this.timeAt(clientX) - grabbed);
      placed(guide, time).replaceChildren(make("b", "", words));
    };
    const release = () => {
      stop();
      drop(moved);
    };
    (press.currentTarget as Element).setPointerCapture(press.pointerId);
    addEventListener("pointermove", follow, { signal: listening.signal });
    addEventListener("pointerup", release, { signal: listening.signal });
    addEventListener("pointercancel", stop, { signal: listening.signal });
    addEventListener("keydown", ({ key }) => key === "Escape" && stop(), { signal: listening.signal });
  }

  private layOut(scroll?: (scale: number) => number): void {
    const width = this.element.clientWidth;
    if (!width) return;
    const scale = Math.max(this.chosenScale ?? READABLE, width / this.duration);
    this.content.style.width = `${Math.floor(this.duration * scale)}px`;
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
