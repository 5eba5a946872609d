/** The buttons and the words that both the headset and the operator see. */

import type { Command, State, Status } from "./protocol";

export interface Control {
  label: string;
  command: Command;
  look: "plain" | "main" | "risky";
}

const CANCEL: Control[] = [{ label: "Cancel", command: "stop", look: "plain" }];
const CONTROLS: Record<Status["phase"], Control[]> = {
  ready: [
    { label: "Line up", command: "line up", look: "plain" },
    { label: "Start", command: "start", look: "main" },
  ],
  "lining up": CANCEL,
  starting: CANCEL,
  recording: [
    { label: "Mark", command: "mark", look: "plain" },
    { label: "Stop", command: "stop", look: "main" },
    { label: "Discard", command: "discard", look: "risky" },
  ],
  storing: [],
};
const NONE: Control[] = [];

export function controlsFor(state: State | null): Control[] {
  return state ? CONTROLS[state.status.phase] : NONE;
}

export function headline(state: State | null): string {
  if (!state) return "Not connected to actioncap";
  const { phase, name, seconds } = state.status;
  return {
    ready: `Ready for ${name}`,
    "lining up": `Look ahead, upright: ${seconds}`,
    starting: `Starting in ${seconds}`,
    recording: `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}  ${name}`,
    storing: `Storing ${name}`,
  }[phase];
}

/** What is wrong, or else how the last command went. */
export function remark(state: State | null): { text: string; failed: boolean } {
  if (!state) return { text: "Trying again", failed: true };
  if (state.status.trouble) return { text: state.status.trouble, failed: true };
  if (state.status.lagging) return { text: "Catching up; the first run takes a while", failed: true };
  return state.notice;
}
