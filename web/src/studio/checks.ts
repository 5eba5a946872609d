/** What Python says of the text without playing it: see actioncap/workflows/studio/{review,lanes}.py. */

import type { Step } from "../data";
import { call, latestOnly, Offline, online, type Problem, Refusal } from "./api";
import type { Files } from "./files";
import { Signal } from "./signal";

/** Times are in seconds. */
export interface Phase {
  name: "reach" | "interaction" | "relax" | "look" | "wait";
  start: number;
  end: number;
  attribute: string;
  /** The index of the element that takes the attribute, if there is one. */
  element: number | null;
  /** The attribute's value, and whether the text gives it. */
  seconds: number;
  written: boolean;
}

export interface Block {
  /** Null for a Wait. */
  step: number | null;
  label: string;
  hand: Step["hand"];
  /** Of its element in the task's text. The editor keeps it up with the typing. */
  span: [number, number];
  phases: Phase[];
}

export interface Target {
  kind: string;
  actions: string[];
  sites: string[];
  states: string[];
  actuators: string[];
}

interface Review {
  problems: Problem[];
  used: [string, string | null][];
  targets: [string, Target][] | null;
  blocks: Block[] | null;
}

export class Checks {
  readonly problems = new Signal<Problem[]>([]);
  /** The text files that the task uses. */
  readonly used = new Signal<string[]>([]);
  /** In order of time, as of the last text that was sound. */
  readonly blocks = new Signal<Block[]>([]);
  /** That text. */
  timed: string | null = null;
  /** The objects of the last scene that could be made out. */
  targets = new Map<string, Target>();

  constructor(
    private readonly files: Files,
    private readonly scene: Signal<string | null>,
  ) {
    const check = latestOnly(() => this.check());
    for (const cause of [files.settled, files.syncs, files.opened, scene, online]) {
      cause.watch(() => online.value && check());
    }
  }

  private async check(): Promise<void> {
    const { files } = this;
    const [edits, task] = [files.edits.value, files.find(files.task)!];
    const drafts = task.disk.writable ? { ...files.drafts, [task.name]: task.text } : files.drafts;
    const opened = files.opened.value.filter(({ text }) => text).map(({ name }) => name);
    try {
      const review = await call<Review>("check", { drafts, scene: this.scene.value, opened });
      if (edits === files.edits.value) this.take(review, task.text);
    } catch (error) {
      if (error instanceof Refusal) this.problems.value = error.problems;
      else if (!(error instanceof Offline)) throw error;
    }
  }

  private take({ problems, used, targets, blocks }: Review, text: string): void {
    const seen = this.files.used;
    this.files.used = new Map(used.map(([name, version]) => [name, seen.has(name) ? seen.get(name)! : version]));
    const texts = used.filter(([name, version]) => version !== null && /\.(xml|xso)$/i.test(name)).map(([it]) => it);
    if (targets && `${texts}` !== `${this.used.value}`) this.used.value = texts;
    if (targets) this.targets = new Map(targets);
    if (blocks) [this.timed, this.blocks.value] = [text, blocks];
    this.problems.value = problems;
  }
}
