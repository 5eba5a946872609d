/** Calls to actioncap/server/studio. */

import { Signal } from "./signal";

export interface Problem {
  file?: string;
  line?: number;
  message: string;
}

export class Refusal extends Error {
  constructor(readonly problems: Problem[]) {
    super(problems.map(({ file, line, message }) => (file ? `${file}:${line}: ${message}` : message)).join("\n"));
  }
}

export class Offline extends Error {
  constructor() {
    super("The studio has stopped. Your text is kept in this browser until you start it again.");
  }
}

export const online = new Signal(true);
const ANOTHER_TASK = 421;
const headers: Record<string, string> = {};

/** From now on, a studio that is started for another task at this address counts as none. */
export function insistOn(task: string): void {
  headers["studio-task"] = encodeURIComponent(task);
}

export async function call<T>(name: string, args: object = {}): Promise<T> {
  const request = { method: "POST", headers, body: JSON.stringify(args) };
  const response = await fetch(`api/${name}`, request).catch(() => null);
  const answer = response?.status === ANOTHER_TASK ? undefined : await response?.json().catch(() => undefined);
  online.value = answer !== undefined;
  if (!response || answer === undefined) throw new Offline();
  if (!response.ok) throw new Refusal(answer.problems);
  return answer;
}

/** `work` for things that come faster than they are done: one runs at a time, and then only the latest. */
export function latestOnly(work: () => Promise<void>): () => void {
  let [running, due] = [false, false];
  return async () => {
    due = true;
    if (running) return;
    running = true;
    try {
      while (due) {
        due = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
