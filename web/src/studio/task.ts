/** What the views share: the files, the bodies, the last good motion, the clock and the selection. */

import type { Character, Step } from "../data";
import { call, latestOnly, Offline, online, type Problem, Refusal } from "./api";
import { Checks } from "./checks";
import type { SentClip } from "./clips";
import type { Files } from "./files";
import { Signal } from "./signal";

/** A character, with the names of its model and its clips. */
export type Performer = Omit<Character, "glb"> & { model: string; clips: string[] };

/** From actioncap/workflows/studio/preview.py, which leaves out the models and clips that the page has already. */
export interface Preview {
  duration: number;
  steps: Step[];
  characters: Performer[];
  /** GLBs in base 64. */
  models: Record<string, string>;
  clips: Record<string, SentClip>;
}

export class Task {
  /** As `replay -c` takes them. */
  readonly characters = new Signal(["male-p50"]);
  /** A file to play in, if not the task's own scene. */
  readonly scene = new Signal<string | null>(null);
  readonly motion = new Signal<Preview | null>(null);
  /** What `asPlayed` was for the motion. */
  played: Task["asPlayed"] | null = null;
  /** Why the motion is older than the text. */
  readonly problems = new Signal<Problem[]>([]);
  readonly busy = new Signal(false);
  /** In seconds. */
  readonly time = new Signal(0);
  readonly playing = new Signal(false);
  /** A step's index. */
  readonly selected = new Signal<number | null>(null);
  readonly checks: Checks;

  constructor(readonly files: Files) {
    this.checks = new Checks(files, this.scene);
    const replay = latestOnly(() => this.replay());
    let watching = false; // each watcher is called at once, and one replay will do
    for (const cause of [files.settled, this.characters, this.scene, online])
      cause.watch(() => watching && online.value && replay());
    watching = true;
    replay();
  }

  /** The arguments that tell Python what is being played. */
  get asPlayed(): { drafts: Record<string, string>; characters: string[]; scene: string | null } {
    return { drafts: this.files.drafts, characters: this.characters.value, scene: this.scene.value };
  }

  private async replay(): Promise<void> {
    this.busy.value = true;
    try {
      const asked = this.asPlayed;
      const { models = {}, clips = {} } = this.motion.value ?? {};
      const sent = await call<Preview>("preview", { ...asked, known: Object.keys({ ...models, ...clips }) });
      const [modelNames, clipNames] = [
        sent.characters.map((it) => it.model),
        sent.characters.flatMap((it) => it.clips),
      ];
      this.played = asked;
      this.motion.value = {
        ...sent,
        models: picked(modelNames, { ...models, ...sent.models }),
        clips: picked(clipNames, { ...clips, ...sent.clips }),
      };
      this.problems.value = [];
    } catch (error) {
      if (error instanceof Refusal) this.problems.value = error.problems;
      else if (!(error instanceof Offline)) throw error;
    } finally {
      this.busy.value = false;
    }
  }
}

function picked<T>(names: string[], from: Record<string, T>): Record<string, T> {
  return Object.fromEntries(names.map((name) => [name, from[name]]));
}
