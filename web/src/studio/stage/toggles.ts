/** Which overlays are shown, and what their colours mean. */

import { make } from "../../dom";
import type { Signal } from "../signal";
import { tick } from "../widgets";
import { menu } from "./menu";
import { CONTACT, HAND_COLORS, SCORE_COLORS } from "./overlays";

const TITLES = {
  paths: "Wrist paths",
  envelopes: "Reach envelope",
  contacts: "Contacts",
  scores: "Joints coloured by score",
  eyes: "View from the eyes",
};

export function toggles(shown: Signal<string[]>): Node[] {
  return menu("Show", () =>
    Object.entries(TITLES).map(([name, title]) =>
      tick(title, shown.value.includes(name), ({ checked }) => {
        shown.value = checked ? [...shown.value, name] : shown.value.filter((it) => it !== name);
      }),
    ),
  );
}

export function legend(shown: Signal<string[]>): HTMLElement {
  const element = make("div", "legend");
  shown.watch((names) => {
    const [right, left] = HAND_COLORS.map(swatch);
    const lines = [
      (names.includes("paths") || names.includes("envelopes")) && [right, "right hand", left, "left hand"],
      names.includes("contacts") && [swatch(CONTACT), "skin on the object"],
      names.includes("scores") && ["RULA score of each part: best", ...SCORE_COLORS.map(swatch), "worst"],
    ];
    element.replaceChildren(...lines.flatMap((line) => (line ? make("p", "", ...line) : [])));
  });
  return element;
}

function swatch(color: number | string): HTMLElement {
  const made = make("i", "");
  made.style.background = typeof color === "string" ? color : `#${color.toString(16).padStart(6, "0")}`;
  return made;
}
