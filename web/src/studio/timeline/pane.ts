import type { Task } from "../task";

export function timelinePane(element: HTMLElement, task: Task): void {
  task.motion.watch((motion) => element.replaceChildren(`${motion?.steps.length ?? 0} actions`));
}
