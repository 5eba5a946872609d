/** The page of `actioncap studio`. */

import { byId } from "./dom";
import { call, Offline, Refusal } from "./studio/api";
import { Files } from "./studio/files";
import { mountViews } from "./studio/shell";
import { Task } from "./studio/task";
import { taskView } from "./studio/task-view";
import { notify } from "./studio/widgets";

async function start(): Promise<void> {
  const { name, folder } = await call<{ name: string; folder: string }>("task");
  document.title = `${name}: actioncap studio`;
  byId("title").textContent = name;
  const files = new Files(name, folder);
  files.shown.value = await files.open(name);
  mountViews({ Task: taskView }, new Task(files));
}

// So no handler needs to catch what it can only report.
addEventListener("unhandledrejection", (event) => {
  const { reason } = event;
  if (reason instanceof Refusal || reason instanceof Offline) event.preventDefault();
  notify(reason instanceof Error ? reason : Error(reason));
});
start();
