/** The keys that work anywhere in the Sessions view but in its fields. */

import { togglePlay } from "../timeline/transport";
import type { Session } from "./session";

/** Seconds. */
const FRAME = 1 / 60;

export function onKey(event: KeyboardEvent, session: Session): void {
  const target = event.target as Element;
  if (event.defaultPrevented || target.matches("textarea, input:not([type=number]), dialog *")) return;
  const [key, now] = [event.key.toLowerCase(), session.time.value];
  // Many keyboards type a bracket with AltGr, which counts as Ctrl and Alt.
  if (event.metaKey || (event.ctrlKey && !event.altKey)) {
    if (key !== "z" && key !== "y") return;
    session.step(key === "y" || event.shiftKey ? "redo" : "undo");
  } else if (target.matches("input, select")) return;
  else if (key === "[" || key === "]") session.moveChosen(key === "[" ? "start" : "end", now);
  else if (key === "i" || key === "o") session.trim(key === "i" ? "start" : "end", now);
  else if (key === "," || key === ".") session.seek(now + (key === "," ? -FRAME : FRAME));
  else if (key === " " && target === document.body) togglePlay(session);
  else return;
  event.preventDefault();
}
