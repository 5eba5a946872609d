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
    super("actioncap isn't running. Your text is kept in this browser until you start it again.");
  }
}

export const online = new Signal(true);

export async function call<T>(name: string, args: object = {}): Promise<T> {
  const response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(args) }).catch(() => null);
  online.value = response !== null;
  if (!response) throw new Offline();
  const answer = await response.json();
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
