/** The chosen action's name, a field for each of its durations, and why it fails. */

import { make } from "../../dom";
import type { Phase } from "../checks";
import { failures } from "../failures";
import type { Selection } from "../selection";
import type { Task } from "../task";
import { input } from "../widgets";
import { LONGEST, NUDGE, type Retiming } from "./retiming";

const FIELDS = {
  reachDuration: "Reach",
  interactionDuration: "Interaction",
  relaxDuration: "Relax",
  duration: "Duration",
};

export function details(task: Task, selection: Selection, retiming: Retiming): HTMLElement {
  const [name, reason] = [make("b", ""), make("span", "reason failed")];
  const fields = Object.entries(FIELDS).map(([attribute, label]) => {
    const phase = () => selection.block.value?.phases.find((it) => it.attribute === attribute);
    return durationField(label, phase, retiming);
  });
  const show = () => {
    const block = selection.block.value;
    const hint = task.checks.blocks.value.length ? "Click an action, or drag one of its edges." : "";
    Object.assign(name, { textContent: block?.label ?? hint, className: block ? "" : "quiet" });
    reason.textContent = reason.title = block ? failures(block, task.motion.value).join("; ") : "";
    for (const field of fields) field.show();
  };
  for (const cause of [selection.block, task.checks.blocks, task.motion]) cause.watch(show);
  return make("div", "details", name, ...fields.map((field) => field.element), reason);
}

function durationField(label: string, phase: () => Phase | undefined, retiming: Retiming) {
  const box = input({ type: "number", min: "0", max: `${LONGEST}`, step: "any" });
  const element = make("label", "", make("i", label.toLowerCase()), label, box);
  // The phase that is being typed for, since a click on another action comes before the field's change.
  let typedFor: Phase | undefined;
  box.addEventListener("input", () => {
    typedFor ??= phase();
  });
  const commit = () => {
    const [wanted, seconds] = [typedFor, box.value === "" ? null : box.valueAsNumber];
    typedFor = undefined;
    const sound = !box.validity.badInput && (seconds !== null || wanted?.name !== "wait");
    if (wanted && sound) retiming.set(wanted, seconds);
    if (!sound || wanted?.element !== phase()?.element) show();
  };
  for (const event of ["change", "blur"]) box.addEventListener(event, () => typedFor && commit());
  box.addEventListener("keydown", (event) => {
    const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!way) return;
    event.preventDefault();
    retiming.set(phase()!, (typedFor ? box.valueAsNumber || 0 : retiming.secondsOf(phase()!)) + way * NUDGE);
    typedFor = undefined;
    show();
  });
  const show = () => {
    const shown = phase();
    element.hidden = !shown;
    if (!shown || typedFor) return;
    const value = `${Number(retiming.secondsOf(shown).toFixed(3))}`;
    if (box.value !== value) box.value = value;
    box.disabled = shown.element === null;
    box.classList.toggle("quiet", !shown.written);
    element.title = box.disabled
      ? "It can be set for the last action in a <RightHand>, <LeftHand> or <Bimanual>."
      : "In seconds. Empty the field to have it worked out.";
  };
  return { element, show };
}
