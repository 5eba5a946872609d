/** A control tried with a hand, by the first body of the Task view. It lasts until the object or the pick changes. */

import type { PageData } from "../../data";
import { make } from "../../dom";
import { call, Refusal } from "../api";
import { Signal } from "../signal";
import type { Task } from "../task";
import { transport } from "../timeline/transport";
import { button } from "../widgets";
import type { Workpiece } from "./workpiece";

interface Tried extends PageData {
  /** For each step, what it is to do, in words. */
  goals: string[];
}

export class Trial {
  readonly motion = new Signal<Tried | null>(null);
  readonly busy = new Signal(false);
  readonly time = new Signal(0);
  readonly playing = new Signal(false);

  constructor(
    private readonly piece: Workpiece,
    private readonly task: Task,
  ) {
    for (const cause of [piece.object, piece.part, piece.setting, piece.aiming]) cause.watch(() => this.end());
  }

  async begin(): Promise<void> {
    const { piece, task } = this;
    if (this.busy.value) return;
    [this.busy.value, piece.aiming.value] = [true, null];
    try {
      const [object, control] = await piece.inTurn(async () => [piece.object.value, piece.control] as const);
      if (!control) return;
      const asked = { name: piece.file.value!.name, control: control.name, character: task.characters.value[0] };
      const tried = await call<Tried>("try_control", { ...asked, drafts: task.files.drafts });
      if (object !== piece.object.value || control !== piece.control) return;
      const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
      this.motion.value = tried;
      [this.time.value, this.playing.value] = [still ? tried.steps[0].contact : 0, !still];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      piece.complaint.value = error.problems[0].message;
    } finally {
      this.busy.value = false;
    }
  }

  end(): void {
    [this.playing.value, this.motion.value] = [false, null];
  }
}

/** The verdicts, each of which shows its moment, and the clock. */
export function trialBar(trial: Trial, view: HTMLElement): HTMLElement {
  const verdicts = Object.assign(make("div", "row"), { role: "status" });
  const back = button("Back to the model", () => trial.end());
  const bar = make("div", "trial", verdicts, make("div", "row", transport(trial), back));
  trial.motion.watch((tried) => {
    if (!tried && bar.contains(document.activeElement)) view.focus();
    bar.hidden = !tried;
    if (!tried) return;
    const [{ name, results }] = tried.characters;
    const buttons = results.map(({ index, ok, reason }) => {
      const seek = () => {
        [trial.playing.value, trial.time.value] = [false, tried.steps[index].end];
      };
      return button(`${tried.goals[index]}: ${ok ? "done" : reason}`, seek, ok ? "done" : "failed");
    });
    verdicts.replaceChildren(make("b", "", name), ...buttons);
  });
  return bar;
}
