/** The clock and its controls. */

import { make } from "../../dom";
import { Signal } from "../signal";
import { button, select } from "../widgets";

const SPEEDS = ["0.1", "0.25", "0.5", "1", "2", "4"];

/** What is played, a task or a session. In seconds. */
export interface Clock {
  readonly time: Signal<number>;
  readonly playing: Signal<boolean>;
  readonly motion: {
    readonly value: { duration: number } | null;
    watch(watcher: (played: { duration: number } | null) => void): void;
  };
}

export function transport(subject: Clock, speed = new Signal(1)): HTMLElement {
  const { time, playing, motion } = subject;
  const play = button("Play", () => togglePlay(subject), "primary play");
  const speeds = Object.assign(select(SPEEDS.map((it) => [it, `${it}×`])), { value: "1", ariaLabel: "Speed" });
  speeds.addEventListener("change", () => (speed.value = Number(speeds.value)));
  const clock = make("span", "clock quiet");
  const duration = () => motion.value?.duration ?? 0;

  let [frame, last] = [0, 0];
  const tick = (now: number) => {
    frame = requestAnimationFrame(tick);
    const passed = last ? Math.min(now - last, 1000) / 1000 : 0;
    last = now;
    if (clock.offsetParent && duration()) time.value = (time.value + passed * speed.value) % duration();
  };
  playing.watch((running) => {
    play.textContent = running ? "Pause" : "Play";
    cancelAnimationFrame(frame);
    [frame, last] = [running ? requestAnimationFrame(tick) : 0, 0];
  });
  const tell = () => {
    clock.textContent = `${time.value.toFixed(2)} / ${duration().toFixed(2)} s`;
  };
  time.watch(tell);
  motion.watch((played) => {
    play.disabled = !played;
    if (played) time.value = Math.min(time.value, played.duration);
    tell();
  });
  return make("div", "row", play, speeds, clock);
}

export function togglePlay({ playing, motion }: Clock): void {
  playing.value = !playing.value && motion.value !== null;
}
