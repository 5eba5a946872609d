/** Writes durations into the task's text, one after another, however fast they are asked for. */

import { call, latestOnly, Refusal } from "../api";
import type { Phase } from "../checks";
import type { Task } from "../task";

/** In seconds: what a key changes a duration by, and the most that the schema allows. */
export const NUDGE = 0.05;
export const LONGEST = 3600;

export class Retiming {
  /** What has been asked for since the timeline was last up to date. Null leaves the duration to the replay. */
  private readonly wishes = new Map<string, { phase: Phase; seconds: number | null; done: boolean }>();
  /** Our own last text, which has the same elements as the one that was timed. */
  private written: string | null = null;
  private readonly grant = latestOnly(() => this.write());

  constructor(private readonly task: Task) {
    task.checks.blocks.watch(() => {
      if ([...this.wishes.values()].every((wish) => wish.done)) this.wishes.clear();
      if (!this.wishes.size) this.written = null;
    });
  }

  secondsOf(phase: Phase): number {
    return this.wishes.get(keyOf(phase))?.seconds ?? phase.seconds;
  }

  set(phase: Phase, seconds: number | null): void {
    if (phase.element === null) return;
    this.wishes.set(keyOf(phase), { phase, seconds: seconds === null ? null : tidy(seconds), done: false });
    this.grant();
  }

  private async write(): Promise<void> {
    const { files, checks } = this.task;
    const file = files.find(files.task)!;
    try {
      for (const wish of [...this.wishes.values()].filter(({ done }) => !done)) {
        const [{ text }, { element, attribute }] = [file, wish.phase];
        const fits = text === checks.timed || text === this.written;
        const changed = fits && (await call<string>("retime", { text, element, attribute, seconds: wish.seconds }));
        if (!changed || file.text !== text) {
          throw new Refusal([{ message: "The timeline is behind the text. See to the editor's messages first." }]);
        }
        [this.written, wish.done] = [changed, true];
        await files.rewrite(file.name, changed);
      }
    } catch (error) {
      this.wishes.clear();
      throw error;
    }
  }
}

/** To hundredths, and within what a file can say. */
export function tidy(seconds: number): number {
  return Math.round(100 * Math.min(Math.max(seconds, 0), LONGEST)) / 100;
}

function keyOf({ element, attribute }: Phase): string {
  return `${element} ${attribute}`;
}
