/** A button in the toolbar with a panel that drops down from it. */

import { make } from "../../dom";
import { button } from "../widgets";

/** `fill` gives the panel's content each time that it opens. */
export function menu(
  label: string,
  fill: (close: () => void) => Node[] | Promise<Node[]>,
): [HTMLButtonElement, HTMLElement] {
  const panel = Object.assign(make("div", "menu"), { popover: "auto", role: "group", ariaLabel: label });
  const opener = Object.assign(
    button(label, () => {}, "opens"),
    { popoverTargetElement: panel },
  );
  panel.addEventListener("beforetoggle", async (event) => {
    if (event.newState !== "open") return;
    const { left, bottom } = opener.getBoundingClientRect();
    panel.style.inset = `${bottom + 4}px auto auto min(${left}px, 100vw - var(--width) - 8px)`;
    panel.replaceChildren(make("p", "quiet", "Looking…"));
    panel.replaceChildren(...(await fill(() => panel.hidePopover())));
  });
  return [opener, panel];
}
