/** The buttons that zoom a track, and its keys. */

import { make } from "../../dom";
import { button } from "../widgets";
import type { Track } from "./track";
import { type Clock, togglePlay } from "./transport";

const ZOOM = 1.6;

export function zoomButtons(clock: Clock, track: Track): HTMLElement {
  const zoom = (factor: number) => track.zoom(factor, clock.time.value);
  track.element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    const factor = { "+": ZOOM, "=": ZOOM, "-": 1 / ZOOM, "0": 0 }[event.key];
    if (event.key === " ") togglePlay(clock);
    else if (factor !== undefined) zoom(factor);
    else return;
    event.preventDefault();
  });
  const [less, more] = [button("−", () => zoom(1 / ZOOM)), button("+", () => zoom(ZOOM))];
  [less.ariaLabel, more.ariaLabel] = ["Zoom out", "Zoom in"];
  const fit = button("Fit", () => zoom(0));
  return make("div", "row", less, more, fit);
}
