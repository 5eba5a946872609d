/** Fields that show a value of the object, and ask for an edit when it is changed.
 *
 * They are brought up to date in place, so that the focus stays and no click is lost.
 */

import { make } from "../../dom";
import { button, input, select } from "../widgets";
import type { Triple } from "./data";
import type { Workpiece } from "./workpiece";

type Edit<T> = (value: T) => unknown;

export class Fields {
  private readonly updates: (() => void)[] = [];

  update(): void {
    for (const update of this.updates) update();
  }

  /** Calls `update` now, and whenever the object has changed. */
  follow(update: () => void): void {
    this.updates.push(update);
    update();
  }

  text(name: string, value: () => string, edit: Edit<string>, more: Partial<HTMLInputElement> = {}): HTMLInputElement {
    const box = input({ ariaLabel: name, spellcheck: false, ...more });
    let typing = false;
    box.addEventListener("input", () => (typing = true));
    box.addEventListener("blur", () => (typing = false));
    box.addEventListener("change", () => {
      typing = false;
      if (box.validity.badInput || box.validity.valueMissing) box.value = value();
      else edit(box.value);
    });
    this.follow(() => {
      if (!typing && box.value !== value()) box.value = value();
    });
    return box;
  }

  /** It may be left empty only if there is a word for that. */
  number(name: string, value: () => number | null, edit: Edit<number | null>, empty = ""): HTMLInputElement {
    const more = { type: "number", step: "any", placeholder: empty, required: !empty };
    return this.text(
      name,
      () => `${value() ?? ""}`,
      (typed) => edit(typed ? Number(typed) : null),
      more,
    );
  }

  point(name: string, value: () => Triple, edit: Edit<number[]>): HTMLElement[] {
    const typed = (): unknown => edit(boxes.map((box) => box.valueAsNumber));
    const boxes = [..."XYZ"].map((axis, i) => this.number(`${name} ${axis}`, () => value()[i], typed));
    return boxes.map((box) => Object.assign(box, { title: `${box.ariaLabel}, mm` }));
  }

  choice(name: string, options: () => [string, string][], value: () => string, edit: Edit<string>): HTMLElement {
    const list = Object.assign(select([], edit), { ariaLabel: name });
    let listed = "";
    this.follow(() => {
      if (listed !== `${options()}`) list.replaceChildren(...options().map(([it, label]) => new Option(label, it)));
      [listed, list.value] = [`${options()}`, value()];
    });
    return list;
  }

  toggle(label: string, name: string, pressed: () => boolean, action: () => unknown): HTMLElement {
    const made = Object.assign(button(label, action), { ariaLabel: name });
    this.follow(() => (made.ariaPressed = `${pressed()}`));
    return made;
  }
}

/** Controls in a row under one caption. The first few share the width. */
export function line(caption: string, ...controls: HTMLElement[]): HTMLElement {
  return make("div", "field", ...(caption ? [make("span", "", caption)] : []), make("div", "line", ...controls));
}

export function section(heading: string, ...content: HTMLElement[]): HTMLElement {
  return Object.assign(make("section", "stack", make("h3", "", heading), ...content), { ariaLabel: heading });
}

/** From `x`, `-Z`, `0 0.5 1` or `0, 0.5, 1`. Python says what is wrong with anything else. */
export function direction(typed: string): number[] {
  const text = typed.trim().replaceAll("−", "-").toLowerCase();
  const [, sign, axis] = text.match(/^([+-]?)\s*([xyz])$/) ?? [];
  if (axis) return [..."xyz"].map((it) => (it === axis ? Number(`${sign}1`) : 0));
  const words = text.split(/[\s;]/.test(text) ? /,?[\s;]+/ : ",");
  return words.map((word) => Number(word.replace(",", ".")));
}

export function directionText(axis: Triple): string {
  const along = axis.findIndex((it) => Math.abs(it) === 1);
  return along < 0 ? axis.join(" ") : `${axis[along] < 0 ? "-" : "+"}${"XYZ"[along]}`;
}

/** Has the next click on the model place a joint or a site. */
export function aim({ aiming }: Workpiece, fields: Fields, element: number, name: string): HTMLElement {
  const is = () => aiming.value === element;
  return fields.toggle(
    "Pick",
    `Pick ${name.toLowerCase()} on the model`,
    is,
    () => (aiming.value = is() ? null : element),
  );
}

export function removal(piece: Workpiece, element: number, name: string): HTMLElement {
  const made = button("×", () => piece.edit("remove", { element }), "remove");
  return Object.assign(made, { ariaLabel: `Remove ${name.toLowerCase()}`, title: "Remove" });
}

export function capitalised(word: string): string {
  return word[0].toUpperCase() + word.slice(1).toLowerCase();
}
