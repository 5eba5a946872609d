/** Below the scene: what is picked, its place in numbers, and the actions that can be added for it. */

import { MathUtils } from "three";
import { make } from "../../dom";
import type { Task } from "../task";
import { button, input, select } from "../widgets";
import { type Hand, type Handle, type Handles, keyOf, moved, type Offer } from "./handles";
import { gripOf } from "./pointer";

const HINT = "Click an object to add an action. Drag it to move it.";
const HANDS: [Hand, string][] = [
  ["right", "right hand"],
  ["left", "left hand"],
  ["both", "both hands"],
];

/** A number of a handle, as it is typed. */
interface Quantity {
  label: string;
  unit: "mm" | "degrees";
  of(handle: Handle): number;
  set(handle: Handle, value: number): Handle;
}

const SCALE = { mm: 1000, degrees: MathUtils.RAD2DEG };

function quantities({ joint }: Handle): Quantity[] {
  if (joint) {
    const { axis, turning } = gripOf(joint);
    const set = (it: Handle, value: number) => moved(it, axis, value - it.joint!.value, turning);
    return [{ label: "Value", unit: turning ? "degrees" : "mm", of: (it) => it.joint!.value, set }];
  }
  return ["X", "Y", "Z", "Roll", "Pitch", "Yaw"].map((label, i) => {
    const [part, unit] = i < 3 ? (["position", "mm"] as const) : (["rotation", "degrees"] as const);
    const set = (it: Handle, value: number) => ({ ...it, [part]: it[part].with(i % 3, value) });
    return { label, unit, of: (it) => it[part][i % 3], set };
  });
}

export function card(handles: Handles, task: Task): HTMLElement {
  const picker = select([], (key) => ([handles.clicked.value, handles.picked.value] = [null, key || null]));
  picker.ariaLabel = "Picked";
  const [numbers, adding] = [make("div", "row numbers"), make("div", "row")];
  const element = make("div", "card", make("div", "row", picker, numbers), adding);
  let fill = (_: Handle) => {};

  // Each part is built anew only when it has to be, so that the focus stays where it is.
  const built = new Map<HTMLElement, string>();
  const rebuild = (part: HTMLElement, from: unknown, build: () => (Node | string)[]) => {
    if (built.get(part) !== JSON.stringify(from)) part.replaceChildren(...build());
    built.set(part, JSON.stringify(from));
  };
  const update = () => {
    const [{ handles: all, hand, path }, { current: handle, offers }] = [handles.found.value, handles];
    const choices = [...all.filter((it) => it.kind !== "object"), ...all.filter((it) => it.kind === "object")];
    const options = [["Pick…", ""], ...choices.map((it) => [titleOf(it), keyOf(it)])];
    rebuild(picker, options, () => options.map(([title, key]) => new Option(title, key)));
    picker.value = handle ? keyOf(handle) : "";
    rebuild(numbers, [handle && keyOf(handle), handle?.joint?.axis, handle?.joint?.angular], () => {
      if (!handle) return [make("span", "quiet", HINT)];
      const fields = quantities(handle).map((quantity) => numberField(quantity, handles));
      fill = (it) => void fields.map((field) => field.fill(it));
      return fields.map((field) => field.element);
    });
    if (handle) fill(handle);
    const step = task.motion.value?.steps.find((it) => it.index === task.selected.value);
    const after = step ? { index: step.index, title: `after ${step.action} ${step.target}` } : null;
    rebuild(
      adding,
      handle?.kind === "object" ? [handle.object, offers, hand, after] : [handle && keyOf(handle), !path.length],
      () => {
        if (handle?.kind === "object") return menu(handles, handle.object, offers, hand, after);
        const remove = handle?.kind === "via" ? [button("Remove this one", () => handles.removeVia(handle))] : [];
        return path.length ? [button("Add a via point", () => handles.addVia()), ...remove] : [];
      },
    );
    element.hidden = !all.length;
  };
  for (const cause of [handles.found, handles.picked, handles.clicked, task.selected]) cause.watch(update);
  return element;
}

function titleOf({ kind, object, via }: Handle): string {
  return { object, goal: `Goal of ${object}`, via: `Via point ${(via ?? 0) + 1}` }[kind];
}

function numberField({ label, unit, of, set }: Quantity, handles: Handles) {
  const box = input({ type: "number", step: "any", ariaLabel: `${label} in ${unit}`, title: `${label} in ${unit}` });
  let typing = false;
  const fill = (handle: Handle) => {
    if (!typing) box.value = String(Math.round(10 * SCALE[unit] * of(handle)) / 10);
  };
  box.addEventListener("input", () => (typing = true));
  box.addEventListener("change", () => {
    const handle = handles.current!;
    typing = false;
    if (Number.isFinite(box.valueAsNumber)) handles.move(handle, set(handle, box.valueAsNumber / SCALE[unit]));
    else fill(handle);
  });
  const last = ["Z", "Yaw", "Value"].includes(label);
  return { fill, element: make("label", "", label, box, last ? { mm: "mm", degrees: "°" }[unit] : "") };
}

function menu(
  handles: Handles,
  name: string,
  offers: Offer[],
  nearer: Hand,
  after: { index: number; title: string } | null,
): Node[] {
  const hand = Object.assign(select(HANDS), { value: nearer, ariaLabel: "With which hand" });
  const where = Object.assign(select([...(after ? [after.title] : []), "at the end"]), {
    ariaLabel: "Where to add it",
  });
  const items = offers.map((offer) => {
    const [min, max] = offer.limits.map((limit) => String(limit ?? ""));
    const ariaLabel = `${offer.label} how many ${offer.unit}`;
    const amount = input({
      type: "number",
      step: "any",
      required: true,
      min,
      max,
      value: String(offer.value ?? 0),
      ariaLabel,
    });
    const add = button(offer.label, () => {
      const index = after && where.selectedIndex === 0 ? after.index : null;
      if (amount.reportValidity()) handles.addAction(name, offer, hand.value as Hand, index, amount.valueAsNumber);
    });
    return offer.unit ? make("span", "offer", add, amount, { mm: "mm", degrees: "°" }[offer.unit]) : add;
  });
  return items.length ? [make("span", "quiet", "Add"), ...items, hand, where] : [];
}
