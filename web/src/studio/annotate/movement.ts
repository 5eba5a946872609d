/** The fields for how the picked control moves: its joints, and its states. */

import { make } from "../../dom";
import { button, field, input } from "../widgets";
import { FORCES } from "./data";
import { aim, capitalised, direction, directionText, type Fields, line, removal, section } from "./fields";
import { travelOf } from "./model";
import type { Workpiece } from "./workpiece";

const FORCE_HELP = {
  spring: "Brings it back to zero. A slider with a spring is a button.",
  detent: "Draws it into the nearest state.",
  friction: "What it takes to move it at all.",
};

export function movementFields(piece: Workpiece, fields: Fields, number: number): HTMLElement {
  const joint = () => piece.control!.joints[number];
  const { element, angular } = joint();
  const unit = angular ? "°" : "mm";
  const edit = (name: string, which?: string) => (value: unknown) => piece.edit(name, { element, which, value });
  const axis = fields.text(
    "Axis",
    () => directionText(joint().axis),
    (typed) => edit("set_axis")(direction(typed)),
  );
  axis.title = "Such as X, -Z or 0 1 1";
  const flip = button("Flip", () => edit("set_axis")(joint().axis.map((it) => -it)));
  const limits = (["min", "max"] as const).map((which, i) => {
    const name = ["From", "To"][i];
    return field(
      `${name}, ${unit}`,
      fields.number(name, () => joint()[which], edit("set_limit", which), "no limit"),
    );
  });
  return section(
    angular ? "It turns" : "It slides",
    line(angular ? "About the axis" : "Along the axis", axis, flip, aim(piece, fields, element, "Axis")),
    ...(angular ? [line("Through, mm", ...fields.point("Through", () => joint().position, edit("set_position")))] : []),
    make("div", "columns", ...limits),
    mover(piece, fields, number, unit),
  );
}

export function forceFields(piece: Workpiece, fields: Fields, number: number): HTMLElement {
  const joint = () => piece.control!.joints[number];
  const { element, angular } = joint();
  const forces = FORCES.map((which) => {
    const name = capitalised(which);
    const edit = (value: number | null) => piece.edit("set_force", { element, which, value });
    const box = fields.number(name, () => joint()[which], edit, "none");
    return field(name, Object.assign(box, { title: FORCE_HELP[which] }));
  });
  return section(angular ? "Torques, N m" : "Forces, N", make("div", "columns", ...forces));
}

/** Moves the part in the view, and changes nothing. */
function mover(piece: Workpiece, fields: Fields, number: number, unit: string): HTMLElement {
  const [slider, told] = [input({ type: "range", ariaLabel: "Move it" }), make("span", "quiet reading")];
  slider.addEventListener("input", () => {
    piece.setting.value = settingOf(piece).map((it, i) => (i === number ? slider.valueAsNumber : it));
  });
  fields.follow(() => {
    const [[min, max], value] = [travelOf(piece.control!.joints[number]), settingOf(piece)[number]];
    Object.assign(slider, { min, max, step: max - min < 20 ? 0.1 : 1, value });
    told.textContent = `${value}${unit === "°" ? "" : " "}${unit}`;
  });
  return make("div", "line", make("span", "quiet", "Move it"), slider, told);
}

export function stateFields(piece: Workpiece, fields: Fields): HTMLElement {
  const rows = piece.control!.states.map(({ element, value }, i) => {
    const [state, name] = [() => piece.control!.states[i], `State ${i + 1}`];
    const set = async () => {
      await piece.edit("set_state", { element, value: boxes.map((box) => box.valueAsNumber) });
      show();
    };
    const show = () => (piece.setting.value = piece.control?.states[i]?.value ?? []);
    const boxes = value.map((_, j) =>
      fields.number(`${name} value${j ? ` ${j + 1}` : ""}`, () => state().value[j], set),
    );
    const named = fields.text(
      `${name} name`,
      () => state().name,
      (value) => piece.edit("rename", { element, value }),
    );
    for (const box of [named, ...boxes]) box.addEventListener("focus", show);
    return line("", named, ...boxes, removal(piece, element, name));
  });
  const add = () => piece.edit("add_state", { element: piece.control!.element, value: settingOf(piece) });
  return section("States", make("div", "stack close", ...rows), button("Add a state where it stands", add));
}

function settingOf({ control, setting }: Workpiece): number[] {
  return control!.joints.map((_, i) => setting.value[i] ?? 0);
}
