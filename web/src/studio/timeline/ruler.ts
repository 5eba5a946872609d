/** The scale of seconds, which scrubs, and the line that shows the time. */

import { make } from "../../dom";
import { placed, type Track } from "./track";
import type { Clock } from "./transport";

const FRAME = 1 / 30;
const INTERVALS = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];
/** Pixels. */
const LEAST_GAP = 70;

export function ruler({ time, playing, motion }: Clock, track: Track): HTMLElement[] {
  const element = Object.assign(make("div", "ruler"), { role: "slider", tabIndex: 0, ariaLabel: "Time" });
  const playhead = make("div", "playhead");
  const seek = (seconds: number) => {
    playing.value = false;
    time.value = Math.min(Math.max(seconds, 0), motion.value?.duration ?? 0);
  };
  const point = () => {
    playhead.style.transform = `translateX(${time.value * track.scale}px)`;
  };
  track.window.watch(({ from, to, scale }) => {
    const interval = INTERVALS.find((it) => it * scale >= LEAST_GAP) ?? 3600;
    const first = Math.max(Math.floor(from / interval), 0);
    const times = Array.from({ length: Math.ceil(to / interval) - first }, (_, i) => (first + i) * interval);
    element.replaceChildren(...times.map((it) => placed(make("span", "", `${Number(it.toFixed(2))} s`), it)));
    point();
  });
  time.watch((seconds) => {
    track.reveal(seconds);
    point();
    element.ariaValueNow = seconds.toFixed(2);
  });
  motion.watch((played) => Object.assign(element, { ariaValueMax: (played?.duration ?? 0).toFixed(2) }));

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    seek(track.timeAt(event.clientX));
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) seek(track.timeAt(event.clientX));
  });
  element.addEventListener("keydown", (event) => {
    const step = event.shiftKey ? 1 : FRAME;
    const by = { ArrowLeft: -step, ArrowRight: step, Home: -Infinity, End: Infinity }[event.key];
    if (!by) return;
    seek(time.value + by);
    event.preventDefault();
  });
  return [element, playhead];
}
