import type { Task } from "../task";

export function stagePane(element: HTMLElement, task: Task): void {
  task.motion.watch((motion) => element.replaceChildren(motion?.characters.map(({ name }) => name).join(", ") ?? ""));
}
