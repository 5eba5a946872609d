/** The page of `actioncap studio`. */

import { byId } from "./dom";
import { annotateView } from "./studio/annotate/view";
import { call, insistOn, latestOnly, Offline, online, Refusal } from "./studio/api";
import { Files } from "./studio/files";
import { keepDrafts } from "./studio/safekeeping";
import { sessionsView } from "./studio/sessions/view";
import { mountViews } from "./studio/shell";
import { studyView } from "./studio/study/view";
import { Task } from "./studio/task";
import { taskView } from "./studio/task-view";
import { notify } from "./studio/widgets";

/** Milliseconds. */
const LOOK_EVERY = 1000;

async function start(): Promise<void> {
  const { name, folder, path } = await call<{ name: string; folder: string; path: string }>("task");
  insistOn(path);
  document.title = `${name}: actioncap studio`;
  byId("title").textContent = name;
  const files = new Files(name, folder);
  files.shown.value = await files.open(name);
  watchDisk(files);
  await keepDrafts(files);
  mountViews({ Task: taskView, Sessions: sessionsView, Annotate: annotateView, Study: studyView }, new Task(files));
}

/** This is also how the page learns that the server has stopped, and that it is back. */
function watchDisk(files: Files): void {
  const look = latestOnly(() => files.refresh());
  setInterval(look, LOOK_EVERY);
  addEventListener("focus", look);
  online.watch((running) => notify(running ? "" : new Offline()));
}

// So no handler needs to catch what it can only report.
addEventListener("unhandledrejection", (event) => {
  const { reason } = event;
  if (reason instanceof Refusal || reason instanceof Offline) event.preventDefault();
  if (reason instanceof Offline && online.value) return;
  notify(reason instanceof Error ? reason : Error(reason));
});
start();
