/** The clock and its controls. */

import { make } from "../../dom";
import type { Task } from "../task";
import { button, select } from "../widgets";

const SPEEDS = ["0.1", "0.25", "0.5", "1", "2", "4"];

export function transport(task: Task): HTMLElement {
  const { time, playing, motion } = task;
  const play = button("Play", () => togglePlay(task), "primary play");
  const speed = Object.assign(select(SPEEDS.map((it) => [it, `${it}×`])), { value: "1", ariaLabel: "Speed" });
  const clock = make("span", "clock quiet");
  const duration = () => motion.value?.duration ?? 0;

  let [frame, last] = [0, 0];
  const tick = (now: number) => {
    frame = requestAnimationFrame(tick);
    const passed = last ? Math.min(now - last, 1000) / 1000 : 0;
    last = now;
    if (clock.offsetParent && duration()) time.value = (time.value + passed * Number(speed.value)) % duration();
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
  return make("div", "row", play, speed, clock);
}

export function togglePlay({ playing, motion }: Task): void {
  playing.value = !playing.value && motion.value !== null;
}
