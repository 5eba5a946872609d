/** Calls about the motion wait for it, so that Python has it at hand and need not play the task again. */

import { call, Offline, online } from "../api";
import type { Task } from "../task";

type Played = Task["asPlayed"];

/** A draft that has been saved since is as good as ever. */
function isCurrent({ files, characters, scene }: Task, played: Played): boolean {
  const sameText = files.opened.value.every((file) => file.text === (played.drafts[file.name] ?? file.disk.text));
  return sameText && played.scene === scene.value && played.characters.join("\n") === characters.value.join("\n");
}

const waiting = new Set<() => void>();

export function watchReplays(task: Task): void {
  for (const cause of [task.busy, task.problems, online])
    cause.watch(() => {
      for (const check of waiting) setTimeout(check);
    });
}

/** Once the motion is that of the text. It fails if the text can't be played. */
export function settled(task: Task): Promise<Played> {
  return new Promise((resolve, reject) => {
    const check = () => {
      if (!online.value) reject(new Offline());
      else if (task.busy.value) return;
      else if (task.problems.value.length) reject(new Error("Put the text right first; it can't be played as it is."));
      else if (task.played && isCurrent(task, task.played)) resolve(task.played);
      else return;
      waiting.delete(check);
    };
    waiting.add(check);
    check();
  });
}

/** For a call whose answer replaces text, which it must not do to what was typed meanwhile. */
export async function callOnText<T>(task: Task, name: string, args: object): Promise<T> {
  const played = await settled(task);
  const answer = await call<T>(name, { played, ...args });
  if (!isCurrent(task, played)) throw new Error("The text changed meanwhile, so it was left as it is. Try again.");
  return answer;
}

/** A file's name and its new text. */
export type Edit = [string, string];
