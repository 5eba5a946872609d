/** What the views share: the files, the bodies, the last good motion, the clock and the selection. */

import type { PageData } from "../data";
import { call, latestOnly, Offline, online, type Problem, Refusal } from "./api";
import { Checks } from "./checks";
import type { Files } from "./files";
import { Signal } from "./signal";

export class Task {
  /** As `replay -c` takes them. */
  readonly characters = new Signal(["male-p50"]);
  /** A file to play in, if not the task's own scene. */
  readonly scene = new Signal<string | null>(null);
  readonly motion = new Signal<PageData | null>(null);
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
    for (const cause of [files.settled, this.characters, this.scene, online])
      cause.watch(() => online.value && replay());
  }

  /** The arguments that tell Python what is being played. */
  get asPlayed(): { drafts: Record<string, string>; characters: string[]; scene: string | null } {
    return { drafts: this.files.drafts, characters: this.characters.value, scene: this.scene.value };
  }

  private async replay(): Promise<void> {
    this.busy.value = true;
    try {
      const asked = this.asPlayed;
      const motion = await call<PageData>("preview", asked);
      this.played = asked;
      this.motion.value = motion;
      this.problems.value = [];
    } catch (error) {
      if (error instanceof Refusal) this.problems.value = error.problems;
      else if (!(error instanceof Offline)) throw error;
    } finally {
      this.busy.value = false;
    }
  }
}
