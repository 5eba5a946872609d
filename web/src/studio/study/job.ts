/** A button that starts long work in Python, with its progress and a way to cancel it. It finds the work again after a reload. */

import { make } from "../../dom";
import { call, latestOnly, Offline, online, type Problem, Refusal } from "../api";
import { ask, button } from "../widgets";

const POLL_MILLISECONDS = 400;

interface Job {
  state: "idle" | "running" | "finished" | "stopped" | "failed";
  stopping: boolean;
  done: number;
  total: number;
  seconds_left: number | null;
  written: string[];
  problems: Problem[];
}

export interface Work {
  kind: "study" | "export";
  label: string;
  /** The arguments to start it with, or null if the user thought better of it. */
  order(): Promise<object | null>;
  /** What is said while the last of it is written, and after it was cancelled. */
  writing: string;
  stopped: string;
  /** Gives what to say. */
  finished(written: string[]): (Node | string)[];
}

/** A form of these fields. Enter starts the work. */
export function jobForm(work: Work, ...fields: HTMLElement[]): HTMLElement {
  const start = make("button", work.kind === "study" ? "primary" : "", work.label) as HTMLButtonElement;
  const cancel = button("Cancel", async () => show(await call("job", { kind: work.kind, cancel: true })));
  const bar = Object.assign(document.createElement("progress"), { ariaLabel: `Progress of the ${work.kind}` });
  const status = Object.assign(make("p", "outcome"), { role: "status" });
  const form = make("form", "stack", ...fields, make("div", "row", start, cancel, bar), status);
  let before: Job["state"] = "idle";

  function say(words: (Node | string)[], failed = false): void {
    status.replaceChildren(...words);
    status.classList.toggle("failed", failed);
  }

  function show(job: Job): void {
    const running = job.state === "running";
    const focused = [start, cancel].includes(document.activeElement as HTMLButtonElement);
    [start.hidden, cancel.hidden, bar.hidden] = [running, !running, !running];
    if (focused) (running ? cancel : start).focus();
    if (job.total && job.done < job.total) bar.value = job.done / job.total;
    else bar.removeAttribute("value");
    if (running) say([progressOf(job, work)]);
    else if (job.state === "failed") say([new Refusal(job.problems).message], true);
    else if (job.state !== before) say(job.state === "finished" ? work.finished(job.written) : [work.stopped]);
    before = job.state;
  }

  const follow = latestOnly(async () => {
    try {
      for (show(await call("job", { kind: work.kind })); before === "running"; ) {
        await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
        show(await call("job", { kind: work.kind }));
      }
    } catch (error) {
      if (!(error instanceof Offline)) throw error;
    }
  });

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (before === "running") return;
    try {
      const order = await work.order();
      if (!order) return;
      const existing = await call<string[]>(`start_${work.kind}`, order);
      if (existing.length && !(await mayReplace(existing))) return;
      if (existing.length) await call(`start_${work.kind}`, { ...order, overwrite: true });
      before = "running";
      follow();
    } catch (error) {
      say([(error as Error).message], true);
    }
  });
  cancel.hidden = bar.hidden = true;
  online.watch((is) => is && follow());
  return form;
}

/** Opens a page from the task's folder in a tab of its own. */
export function pageLink(name: string, label = name): HTMLElement {
  const href = `pages/${name.split("/").map(encodeURIComponent).join("/")}`;
  return Object.assign(make("a", "", label), { href, target: "_blank", rel: "noopener" });
}

async function mayReplace(files: string[]): Promise<boolean> {
  const heading = files.length > 1 ? "Replace these files?" : "Replace this file?";
  const list = make("ul", "", ...files.map((name) => make("li", "", name)));
  return (await ask(heading, [list], ["Replace", "Cancel"])) === "Replace";
}

function progressOf({ stopping, done, total, seconds_left: left }: Job, work: Work): string {
  if (total && done === total) return work.writing;
  if (stopping) return "Stopping…";
  if (!total) return "Getting ready…";
  const time = left === null ? "" : left < 60 ? ", under a minute left" : `, about ${Math.round(left / 60)} min left`;
  return `${done.toLocaleString("en")} of ${total.toLocaleString("en")} played${time}`;
}
