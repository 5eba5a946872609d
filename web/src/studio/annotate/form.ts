/** What the picked part is, and what else can be said of it. */

import { make } from "../../dom";
import { button, field } from "../widgets";
import { KINDS, type Site } from "./data";
import { aim, capitalised, Fields, line, removal, section } from "./fields";
import { forceFields, movementFields, stateFields } from "./movement";
import { numbering, type Workpiece } from "./workpiece";

const GRASPS = ["TIP", "PALMAR", "LATERAL", "CYLINDRICAL", "SPHERICAL", "HOOK"];
const USES: [string, string][] = [
  ["", "Only if named"],
  ["press", "Press"],
  ...GRASPS.map((it): [string, string] => [it, `${capitalised(it)} grasp`]),
];

/** It is built anew only when fields come or go, and the focus then returns to the one of that name or place. */
export function partForm(piece: Workpiece): HTMLElement {
  const element = Object.assign(make("div", "stack part-form"), { tabIndex: -1 });
  let [fields, built] = [new Fields(), ""];
  const controls = () => [...element.querySelectorAll<HTMLElement>("button, input, select")];
  const show = () => {
    const [object, part] = [piece.object.value, piece.part.value];
    element.ariaBusy = `${piece.pending.value > 0}`;
    if (piece.pending.value) return;
    const layout = `${part} ${numbering(object)} ${piece.control?.element} ${isAlone(piece)}`;
    if (layout === built) return fields.update();
    const focused = document.activeElement as HTMLElement;
    const place = controls().indexOf(focused);
    [fields, built] = [new Fields(), layout];
    if (!object) return element.replaceChildren();
    element.replaceChildren(...(part !== null && object.parts[part] ? ofPart : ofWhole)(piece, fields));
    if (place >= 0) (controls().find((it) => nameOf(it) === nameOf(focused)) ?? controls()[place] ?? element).focus();
  };
  for (const cause of [piece.object, piece.part, piece.pending, piece.setting, piece.aiming]) cause.watch(show);
  return element;
}

function nameOf(control: Element): string | null {
  return control.ariaLabel ?? control.textContent;
}

function ofWhole(piece: Workpiece, fields: Fields): HTMLElement[] {
  const advice = "Click a part that moves, in the view or in the list, and say what it is. The rest stays fixed.";
  return [make("h2", "", "Pick a part"), make("p", "quiet", advice), massField(piece, fields)];
}

function ofPart(piece: Workpiece, fields: Fields): HTMLElement[] {
  const [part, { parts }, control] = [piece.part.value!, piece.object.value!, () => piece.control!];
  const kinds = ["fixed", ...KINDS].map((kind) => {
    const is = () => kind === (piece.control?.kind ?? "fixed");
    return fields.toggle(capitalised(kind), capitalised(kind), is, () => is() || piece.edit("declare", { part, kind }));
  });
  const head = [make("h2", "", parts[part].label), Object.assign(make("div", "kinds", ...kinds), { role: "group" })];
  const leave = parts.length > 1 ? [button("Leave this part out", () => piece.edit("leave_out", { part }))] : [];
  if (!piece.control)
    return [...head, ...companyField(piece, fields), siteFields(piece, fields), massField(piece, fields), ...leave];
  const rename = (value: string) => piece.edit("rename", { element: control().element, value });
  const name = field(
    "Name",
    fields.text("Name", () => control().name, rename),
  );
  return [
    ...head,
    make("div", "columns", name, ...companyField(piece, fields)),
    ...control().joints.map((_, i) => movementFields(piece, fields, i)),
    stateFields(piece, fields),
    siteFields(piece, fields),
    ...control().joints.map((_, i) => forceFields(piece, fields, i)),
    ...leave,
  ];
}

/** Whether the picked part is all of a control. */
function isAlone({ object, control }: Workpiece): boolean {
  return object.value?.parts.filter((part) => part.control === control?.name).length === 1;
}

/** For a part that is, or could be, one of several in a control. */
function companyField(piece: Workpiece, fields: Fields): HTMLElement[] {
  const names = () => piece.object.value!.controls.map(({ name }): [string, string] => [name, name]);
  if (!names().length || isAlone(piece)) return [];
  const attach = (control: string) => piece.edit("attach", { part: piece.part.value, control: control || null });
  const list = fields.choice(
    "Moves with",
    () => [["", "Nothing"], ...names()],
    () => piece.control?.name ?? "",
    attach,
  );
  return [field("Moves with", list)];
}

function massField(piece: Workpiece, fields: Fields): HTMLElement {
  const box = fields.number(
    "Mass",
    () => piece.object.value!.mass,
    (value) => piece.edit("set_mass", { value }),
  );
  return field("Mass of the whole, kg, if it is to be carried", box);
}

function siteFields(piece: Workpiece, fields: Fields): HTMLElement {
  const sites = (): Site[] => (piece.control ?? piece.object.value!).sites;
  const rows = sites().map(({ element }, i) => {
    const [site, name] = [() => sites()[i], `Site ${i + 1}`];
    const edit = (edit: string) => (value: unknown) => piece.edit(edit, { element, value });
    return make(
      "div",
      "stack close",
      line(
        "",
        fields.text(`${name} name`, () => site().name, edit("rename")),
        fields.choice(
          `${name} use`,
          () => USES,
          () => site().use,
          edit("set_use"),
        ),
        removal(piece, element, name),
      ),
      line("", ...fields.point(name, () => site().position, edit("set_position")), aim(piece, fields, element, name)),
    );
  });
  const add = async () => {
    const before = sites().length;
    await piece.edit("add_site", { part: piece.part.value });
    if (sites().length > before) piece.aiming.value = sites().at(-1)!.element;
  };
  return section("Sites, where a hand goes", ...rows, button("Add a site", add));
}
