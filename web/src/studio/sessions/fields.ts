/** The fields and buttons that correct the chosen event, trim the session, and undo. */

import { make } from "../../dom";
import { button, input, select } from "../widgets";
import { nameOf } from "./lanes";
import { capitalised, EDGES, type Edge, type Session } from "./session";

const GRASP_TYPES = ["CYLINDRICAL", "SPHERICAL", "TIP", "PALMAR", "LATERAL", "HOOK"];
const HINT = "Choose an event, or drag its edge.";

export function eventFields(session: Session): HTMLElement {
  const title = make("b", "");
  const edges = EDGES.map((edge) =>
    secondsField(capitalised(edge), `Key: ${edge === "start" ? "[" : "]"}`, (time) => moveChosen(session, edge, time)),
  );
  const types = select(
    GRASP_TYPES.map((type) => [type, capitalised(type)]),
    (type) => session.event && session.setGraspType(session.event, type),
  );
  types.ariaLabel = "Grasp type";
  const found = make("span", "quiet found");
  const show = () => {
    const { event } = session;
    Object.assign(title, { textContent: event ? nameOf(event) : HINT, className: event ? "" : "quiet" });
    for (const [i, { label, box }] of edges.entries()) {
      [label.hidden, box.value] = [!event || event.type === "state", event?.[EDGES[i]].toFixed(2) ?? ""];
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
  return make("div", "details", title, ...edges.map(({ label }) => label), types, found);
}

export function trimFields(session: Session): HTMLElement {
  const edges = EDGES.map((edge) =>
    secondsField(edge === "start" ? "Keep from" : "until", `Key: ${edge === "start" ? "I" : "O"}`, (time) =>
      session.trim(edge, time),
    ),
  );
  session.motion.watch((findings) => {
    for (const [i, { box }] of edges.entries()) {
      [box.disabled, box.value] = [!findings, findings?.trim[EDGES[i]].toFixed(2) ?? ""];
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

export function moveChosen(session: Session, edge: Edge, time: number): Promise<void> | undefined {
  return session.event && session.moveBoundary(session.event, edge, time);
}

function secondsField(name: string, title: string, entered: (seconds: number) => unknown) {
  const box = input({ type: "number", step: "0.01", min: "0", title });
  box.addEventListener("change", () => Number.isFinite(box.valueAsNumber) && entered(box.valueAsNumber));
  return { box, label: make("label", "", name, box) };
}
