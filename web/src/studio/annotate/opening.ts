/** A model before it is annotated: its unit and its upward axis are settled by eye, and its `.xso` is begun. */

import { make } from "../../dom";
import { addWorkplace } from "../adding";
import { call, latestOnly, Refusal } from "../api";
import type { Screen } from "../stage/screen";
import type { Task } from "../task";
import { button, field, input, select } from "../widgets";
import { type Described, sizeText, type Triple } from "./data";
import type { Workpiece } from "./workpiece";

interface Looked {
  /** Null if the format leaves no choice. */
  units: string | null;
  up: string;
  size: Triple;
  /** Why there is no object. */
  complaint: string | null;
  object: Described | null;
}

const UNITS: [string, string][] = [
  ["mm", "Millimetres"],
  ["cm", "Centimetres"],
  ["m", "Metres"],
  ["in", "Inches"],
];
const UPS = ["z", "y", "x", "-z", "-y", "-x"].map((it): [string, string] => [it, it.toUpperCase()]);

export function openingForm(
  name: string,
  piece: Workpiece,
  screen: Screen,
  task: Task,
  begun: (name: string) => unknown,
): HTMLElement {
  const chosen: { units: string | null; up: string | null } = { units: null, up: null };
  const choose = (what: "units" | "up") => (value: string) => {
    chosen[what] = value;
    look();
  };
  const [units, up] = [select(UNITS, choose("units")), select(UPS, choose("up"))];
  const output = input({ value: name.replace(/\.[^.]*$/, ".xso"), required: true, spellcheck: false });
  const [size, trouble] = [make("p", "size"), Object.assign(make("p", "failed"), { role: "alert" })];
  const begin = Object.assign(make("button", "primary", "Annotate"), { disabled: true });
  const unitsField = field("Its unit", units);
  const asked = make("div", "stack", size, make("div", "columns", unitsField, field("Upwards is", up)));
  asked.append(
    make("p", "quiet", "Check its size, and that it stands upright."),
    field("Keep the annotation in", output),
  );
  const labels = () => piece.object.value!.parts.map((part) => part.label);
  const whole = button("Add as a workplace…", () => addWorkplace(task, { name, ...chosen }, labels()));
  const or = make("div", "stack", make("p", "quiet", "Or, if its parts are separate things:"), whole);
  asked.append(begin, trouble, or);
  asked.hidden = true;
  const form = make("form", "stack", make("h2", "", name), asked);

  const look = latestOnly(async () => {
    const looked = await call<Looked>("model_shown", { name, ...chosen }).catch((error: Error) => error);
    if (!form.isConnected) return;
    [piece.object.value, or.hidden] = [null, looked instanceof Error || !looked.object];
    if (looked instanceof Error) return screen.instead("This model can't be opened", looked.message);
    [asked.hidden, unitsField.hidden, begin.disabled] = [false, !looked.units, !looked.object];
    [units.value, up.value, size.textContent] = [looked.units ?? "", looked.up, sizeText([[0, 0, 0], looked.size])];
    if (looked.object) piece.object.value = looked.object;
    else screen.instead("Is that its unit?", looked.complaint!);
  });

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      const named = `${output.value.trim().replace(/\.xso$/i, "")}.xso`;
      await begun(await call<string>("create_object", { name, ...chosen, output: named }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      trouble.textContent = error.message;
    }
  });
  screen.instead(`Reading ${name}…`, "A large model can take a minute, the first time.");
  look();
  return form;
}
