/** The object's parts as a list, which picks as a click in the view does. */

import { make } from "../../dom";
import { select } from "../widgets";
import { sizeText } from "./data";
import type { Workpiece } from "./workpiece";

const NATURAL = new Intl.Collator("en", { numeric: true });

/** By name, since their numbers change as they are grouped. */
export function partList(piece: Workpiece): HTMLElement {
  const list = Object.assign(
    select([], (value) => (piece.part.value = Number(value))),
    { size: 2, ariaLabel: "Parts" },
  );
  const size = make("p", "quiet");
  const pick = () => (list.value = `${piece.part.value}`);
  piece.object.watch((object) => {
    const options = object?.parts.map(({ label, control }, i) => {
      const option = Object.assign(new Option(label, `${i}`), { title: label });
      option.dataset.kind = object.controls.find(({ name }) => name === control)?.kind ?? "";
      return option;
    });
    const { scrollTop } = list;
    list.replaceChildren(...(options ?? []).sort((a, b) => NATURAL.compare(a.text, b.text)));
    list.scrollTop = scrollTop;
    size.textContent = object ? sizeText(object.bounds) : "";
    pick();
  });
  piece.part.watch(pick);
  return make("div", "sidebar parts", make("h2", "", "Parts"), list, size);
}
