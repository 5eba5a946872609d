/** The controls that every view is made of. Strings become text, never markup. */

import { byId, make } from "../dom";

const NOTICE_SECONDS = 8;
let fading: number | undefined;

/** Says something in the header for a while, or with an error until the next notice. */
export function notify(news: string | Error): void {
  const notice = byId("notice");
  notice.textContent = notice.title = news instanceof Error ? news.message : news;
  notice.classList.toggle("failed", news instanceof Error);
  clearTimeout(fading);
  if (!(news instanceof Error)) fading = setTimeout(() => notice.replaceChildren(), 1000 * NOTICE_SECONDS);
}

export function button(label: string, action: () => unknown, className = ""): HTMLButtonElement {
  const made = make("button", className, label) as HTMLButtonElement;
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

export function field(label: string, control: HTMLElement): HTMLElement {
  return make("label", "field", make("span", "", label), control);
}

export function input(properties: Partial<HTMLInputElement> = {}): HTMLInputElement {
  const made = document.createElement("input");
  Object.assign(made, properties);
  return made;
}

/** Each option is its value, or its value and its label. */
export function select(options: (string | [string, string])[], chosen?: (value: string) => unknown): HTMLSelectElement {
  const made = document.createElement("select");
  made.append(...options.map((it) => (typeof it === "string" ? new Option(it, it) : new Option(it[1], it[0]))));
  made.addEventListener("change", () => chosen?.(made.value));
  return made;
}

/** Of a select's options. */
export function group(label: string, names: string[], shown = (name: string) => name): HTMLElement {
  const made = Object.assign(document.createElement("optgroup"), { label, hidden: !names.length });
  made.append(...names.map((name) => new Option(shown(name), name)));
  return made;
}

/** A checkbox, or one of a group of radio buttons. */
export function tick(
  label: string,
  checked: boolean,
  changed: (box: HTMLInputElement) => void,
  among?: string,
): HTMLElement {
  const box = input(among ? { type: "radio", name: among, checked } : { type: "checkbox", checked });
  box.addEventListener("change", () => changed(box));
  return make("label", "tick", box, make("span", "", label));
}

/** What a view shows in place of things that it doesn't have. */
export function emptyState(heading: string, ...advice: (Node | string)[]): HTMLElement {
  return make("div", "empty", make("h2", "", heading), make("p", "", ...advice));
}

/** Gives the choice that was made, or null after Escape. Enter takes the first. */
export function ask<T extends string>(heading: string, content: (Node | string)[], choices: T[]): Promise<T | null> {
  const buttons = choices.map((it, i) => Object.assign(make("button", i ? "" : "primary", it), { value: it }));
  const form = make("form", "", make("h2", "", heading), ...content, make("div", "row", ...buttons));
  form.setAttribute("method", "dialog");
  const dialog = document.body.appendChild(make("dialog", "", form)) as HTMLDialogElement;
  dialog.ariaLabel = heading;
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve((dialog.returnValue as T) || null);
    }),
  );
}
