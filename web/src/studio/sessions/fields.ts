/** The fields and buttons that correct the chosen event, trim the session, and undo. */

import { make } from "../../dom";
import { button, input, select } from "../widgets";
import { nameOf } from "./lanes";
import { capitalised, EDGES, type Session } from "./session";

const GRASP_TYPES = ["CYLINDRICAL", "SPHERICAL", "TIP", "PALMAR", "LATERAL", "HOOK"];
const KINDS = ["reach", "grasp", "move", "release"];
const HINT = "Choose an event, or drag its edge.";

export function eventFields(session: Session): HTMLElement {
  const title = make("b", "");
  const edges = EDGES.map((edge) =>
    secondsField(
      capitalised(edge),
      edge === "start" ? "[" : "]",
      () => session.event?.[edge],
      (time) => session.moveChosen(edge, time),
    ),
  );
  const types = select(
    GRASP_TYPES.map((type) => [type, capitalised(type)]),
    (type) => session.event && session.setGraspType(session.event, type),
  );
  types.ariaLabel = "Grasp type";
  const found = make("span", "quiet found");
  const legend = make("div", "legend quiet", ...KINDS.map((kind) => make("span", "", make("i", kind), kind)));
  const show = () => {
    const { event } = session;
    const hint = session.motion.value?.events.length ? HINT : session.motion.value ? "No events were found." : "";
    Object.assign(title, { textContent: event ? nameOf(event) : hint, className: event ? "" : "quiet" });
    legend.hidden = event !== undefined || hint !== HINT;
    for (const edge of edges) {
      edge.label.hidden = !event || event.type === "state";
      edge.show();
    }
    [types.hidden, types.value] = [event?.type !== "grasp", event?.graspType ?? ""];
    const { start, end, graspType } = event?.found ?? {};
    const was = [
      (start !== event?.start || end !== event?.end) && `${start?.toFixed(2)} to ${end?.toFixed(2)} s`,
      graspType !== event?.graspType && (graspType ?? "no type").toLowerCase(),
    ].filter(Boolean);
    found.textContent = found.title = was.length ? `was ${was.join(", ")}` : "";
  };
  for (const cause of [session.chosen, session.motion]) cause.watch(show);
  return make("div", "details", title, ...edges.map(({ label }) => label), types, found, legend);
}

export function trimFields(session: Session): HTMLElement {
  const edges = EDGES.map((edge) =>
    secondsField(
      edge === "start" ? "Keep from" : "until",
      edge === "start" ? "I" : "O",
      () => session.motion.value?.trim[edge],
      (time) => session.trim(edge, time),
    ),
  );
  session.motion.watch((findings) => {
    for (const { box, show } of edges) {
      box.disabled = !findings;
      show();
    }
  });
  return make("div", "row trimming", ...edges.map(({ label }) => label), "s");
}

export function undoButtons(session: Session): HTMLElement[] {
  const undo = button("Undo", () => session.step("undo"));
  const redo = button("Redo", () => session.step("redo"));
  const remove = button("Remove all corrections", () => session.removeCorrections());
  session.motion.watch((findings) => {
    undo.disabled = !findings || !session.history.undo.length;
    redo.disabled = !findings || !session.history.redo.length;
    remove.disabled = !findings?.corrected;
  });
  return [undo, redo, remove];
}

/** It shows what `current` gives, but an answer to an earlier correction doesn't overwrite what is being typed. */
function secondsField(
  name: string,
  key: string,
  current: () => number | undefined,
  entered: (seconds: number) => unknown,
) {
  const box = input({
    type: "number",
    step: "0.01",
    min: "0",
    title: `Seconds. The key ${key} puts it at the playhead.`,
  });
  let typing = false;
  const show = () => {
    if (!typing) box.value = current()?.toFixed(2) ?? "";
  };
  box.addEventListener("input", () => (typing = true));
  box.addEventListener("blur", () => (typing = false));
  box.addEventListener("change", () => {
    typing = false;
    Promise.resolve(Number.isFinite(box.valueAsNumber) && entered(box.valueAsNumber)).finally(show);
  });
  return { box, show, label: make("label", "", name, box) };
}
