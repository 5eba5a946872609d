import type { Task } from "../task";

export function editorPane(element: HTMLElement, task: Task): void {
  task.files.shown.watch((file) => file && element.replaceChildren(file.editor.dom));
}
