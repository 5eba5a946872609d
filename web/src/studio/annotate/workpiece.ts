/** The object that is being annotated. Its file's text is the truth: an edit rewrites that, and the rest follows. */

import { call, latestOnly, Offline, online, Refusal } from "../api";
import type { Files, OpenFile } from "../files";
import { Signal } from "../signal";
import { notify } from "../widgets";
import type { Control, Described } from "./data";

export class Workpiece {
  /** There is none while a model is only looked at. */
  readonly file = new Signal<OpenFile | null>(null);
  /** As of the last text that was sound. */
  readonly object = new Signal<Described | null>(null);
  /** What is wrong with the text. */
  readonly refusal = new Signal<Refusal | null>(null);
  /** Why the last edit wasn't made. */
  readonly complaint = new Signal("");
  readonly part = new Signal<number | null>(null);
  /** The values at which the joints of that part's control are shown. They are never saved. */
  readonly setting = new Signal<number[]>([]);
  /** The element of the joint or site that the next click on the model places. */
  readonly aiming = new Signal<number | null>(null);
  /** How many edits are under way. */
  readonly pending = new Signal(0);
  private described: string | null = null;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(readonly files: Files) {
    const follow = latestOnly(() => this.inTurn(() => this.describe()));
    for (const cause of [files.settled, this.file, online]) cause.watch(() => online.value && follow());
    files.opened.watch((opened) => this.file.value && !opened.includes(this.file.value) && this.take(null));
    this.part.watch(() => {
      [this.setting.value, this.aiming.value, this.complaint.value] = [[], null, ""];
    });
  }

  /** That of the picked part. */
  get control(): Control | undefined {
    const [object, part] = [this.object.value, this.part.value];
    return part === null ? undefined : object?.controls.find(({ name }) => name === object.parts[part]?.control);
  }

  take(file: OpenFile | null): void {
    [this.described, this.part.value, this.object.value, this.refusal.value] = [null, null, null, null];
    this.file.value = file;
  }

  /** One of actioncap/workflows/studio/annotate/edits.py, as one step to undo. */
  async edit(edit: string, args: object): Promise<void> {
    const [file, meant] = [this.file.value!, numbering(this.object.value)];
    [this.aiming.value, this.complaint.value] = [null, ""];
    this.pending.value++;
    try {
      await this.inTurn(async () => {
        await this.describe();
        if (!file.disk.writable) throw Error(`${file.name} is read-only`);
        const { name, text } = file;
        const edited = await call<{ text: string; part?: number | null }>("edit_object", {
          name,
          text,
          edit,
          arguments: args,
        });
        if (file.text !== text || numbering(this.object.value) !== meant) throw Error("that came too soon; try again");
        file.rewrite(edited.text);
        await this.describe(edited.part);
      });
    } catch (error) {
      const { message } = error instanceof Refusal ? error.problems[0] : (error as Error);
      if (error instanceof Offline) notify(error);
      else this.complaint.value = `Not changed: ${message}`;
    } finally {
      this.pending.value--;
    }
  }

  /** For when a model's file may have been exported again. */
  lookAgain(): Promise<void> {
    this.described = null;
    return this.inTurn(() => this.describe());
  }

  /** Once the edits that were asked for are in the text. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.turn.then(work);
    this.turn = done.catch(() => {});
    return done;
  }

  /** Parts change their numbers when they are regrouped, so the pick follows the label unless it is told. */
  private async describe(part?: number | null): Promise<void> {
    const [file, before] = [this.file.value, this.object.value];
    if (!file || file.text === this.described) return;
    const { name, text } = file;
    try {
      const object = await call<Described>("object_shown", { name, text, known: before?.digest ?? null });
      if (file !== this.file.value) return;
      const same = !this.refusal.value && JSON.stringify({ ...before, glb: null }) === JSON.stringify(object);
      [this.described, this.refusal.value] = [text, null];
      if (same) return;
      const picked = this.part.value;
      const labels = object.parts.map(({ label }) => label);
      const label = picked === null ? undefined : before?.parts[picked]?.label;
      const found = label === undefined ? -1 : labels[picked!] === label ? picked! : labels.indexOf(label);
      this.object.value = { ...object, glb: object.glb ?? before!.glb };
      this.part.value = part !== undefined ? part : labels.length === 1 ? 0 : found < 0 ? null : found;
      if (part !== undefined) this.setting.value = [];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (file === this.file.value) [this.described, this.refusal.value] = [null, error];
    }
  }
}

/** Stays the same for as long as each number in an edit means the same thing. */
export function numbering(object: Described | null): string {
  const kept = ["parts", "label", "controls", "joints", "angular", "states", "sites", "element"];
  return JSON.stringify(object, kept);
}
