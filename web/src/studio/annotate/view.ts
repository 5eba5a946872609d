/** From a CAD model to an annotated object in the scene. */

import { make } from "../../dom";
import { addObject, FIXED, MOVABLE } from "../adding";
import { call } from "../api";
import { commands } from "../editor/commands";
import type { Nearby } from "../editor/names";
import { showView, type View } from "../shell";
import type { Task } from "../task";
import { ask, button, emptyState, group, select } from "../widgets";
import { partForm } from "./form";
import { openingForm } from "./opening";
import { modelPane } from "./pane";
import { partList } from "./parts";
import { Trial } from "./trial";
import { Workpiece } from "./workpiece";

const OBJECT = /\.xso$/i;
const MOST_OFFERED = 8;

export const annotateView: View = (element, task) => {
  const { files } = task;
  const piece = new Workpiece(files);
  const trial = new Trial(piece, task);
  const [screen, parts, form] = [modelPane(piece, trial), partList(piece), inspector(piece, trial)];
  const [opening, welcome] = [make("div", "sidebar inspector"), make("div", "welcome")];
  const menu = Object.assign(select([], open), { ariaLabel: "Model or object" });
  const asText = button("Edit as XML", () => {
    files.shown.value = piece.file.value;
    showView("task");
  });
  const add = button("Add to the scene", () => addToScene(piece, task));
  const tools = make("div", "row tools", asText, commands(files, piece.file, entered), add);
  element.append(make("div", "toolbar", menu, tools), welcome, parts, screen.element, opening, form);
  let current = "";

  async function open(name: string): Promise<void> {
    if (!name || name === current) return;
    const file = OBJECT.test(name) ? await files.open(name) : null;
    const working = element.contains(document.activeElement) && document.activeElement !== menu;
    current = name;
    piece.take(file);
    if (file) screen.instead(`Reading ${name}…`, "");
    opening.replaceChildren(...(file ? [] : [openingForm(name, piece, screen, task, open)]));
    arrange();
    if (working) (file ? parts.querySelector("select")! : menu).focus();
    await list();
  }

  /** What is being typed in a field belongs to what is saved. */
  function entered(): Promise<unknown> {
    const typing = document.activeElement;
    if (typing instanceof HTMLInputElement) {
      typing.blur();
      typing.focus();
    }
    return piece.inTurn(async () => {});
  }

  function arrange(): void {
    if (OBJECT.test(current) && !piece.file.value) current = menu.value = "";
    [welcome.hidden, screen.element.hidden] = [Boolean(current), !current];
    tools.hidden = !piece.file.value;
    parts.hidden = form.hidden = !piece.file.value || (Boolean(piece.refusal.value) && !piece.object.value);
    opening.hidden = !current || Boolean(piece.file.value);
  }

  let listed = "";
  async function list(): Promise<void> {
    const { meshes, texts } = await call<Nearby>("nearby");
    const objects = [...new Set([...texts, current])].filter((name) => OBJECT.test(name));
    if (listed !== `${meshes} ${objects}`) {
      menu.replaceChildren(new Option("Open…", ""), group("Annotated objects", objects), group("Models", meshes));
      welcome.replaceChildren(invitation([...objects, ...meshes], files.folder, open));
    }
    [listed, menu.value] = [`${meshes} ${objects}`, current];
  }

  const lookAtFolder = () => Promise.all([list(), piece.lookAgain()]);
  for (const cause of [piece.file, piece.refusal]) cause.watch(arrange);
  piece.refusal.watch((refusal) => {
    add.disabled = parts.inert = form.inert = Boolean(refusal);
    if (refusal) screen.instead("This object can't be shown", `${refusal.message}\nUndo, or edit it as XML.`);
  });
  element.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    piece.aiming.value = null;
    trial.end();
  });
  addEventListener("focus", () => element.hidden || lookAtFolder());
  element.addEventListener("show", () => {
    const begun = files.opened.value.find((file) => OBJECT.test(file.name) && file.unsaved);
    return !current && begun ? open(begun.name) : lookAtFolder();
  });
};

function inspector(piece: Workpiece, trial: Trial): HTMLElement {
  const complaint = Object.assign(make("p", "failed"), { role: "alert" });
  const attempt = button("", () => trial.begin(), "primary");
  piece.complaint.watch((words) => Object.assign(complaint, { textContent: words, hidden: !words }));
  trial.busy.watch((busy) => (attempt.textContent = busy ? "Working out the motion…" : "Try it with a hand"));
  for (const cause of [piece.object, piece.part]) cause.watch(() => (attempt.hidden = !piece.control));
  return make(
    "div",
    "inspector",
    make("div", "sidebar", partForm(piece)),
    make("div", "stack foot", complaint, attempt),
  );
}

function invitation(names: string[], folder: string, open: (name: string) => unknown): HTMLElement {
  if (!names.length)
    return emptyState(
      "No models yet",
      `Copy a STEP, glTF, OBJ, STL, PLY or OFF file into ${folder}, and it appears here.`,
    );
  const made = emptyState("Annotate a model", "Say which of its parts are buttons, sliders, knobs and levers.");
  made.append(make("div", "row", ...names.slice(0, MOST_OFFERED).map((name) => button(name, () => open(name)))));
  if (names.length > MOST_OFFERED) made.append(make("p", "", "The rest are under Open."));
  return made;
}

async function addToScene(piece: Workpiece, task: Task): Promise<void> {
  const [file, object] = await piece.inTurn(async () => [piece.file.value!, piece.object.value] as const);
  const choices = [FIXED, MOVABLE, "Cancel"];
  const choice = object?.controls.length ? FIXED : await ask(`Add ${file.name} to the scene`, [], choices);
  if (!choice || choice === "Cancel") return;
  if (file.unsaved) await task.files.save(file);
  await addObject(task, file.name, choice === MOVABLE);
}
