/** The Sessions view: recordings to browse, watch and correct. */

import { make } from "../../dom";
import { call, Refusal } from "../api";
import { showView, type View } from "../shell";
import type { Task } from "../task";
import { ruler } from "../timeline/ruler";
import { Track } from "../timeline/track";
import { togglePlay, transport } from "../timeline/transport";
import { zoomButtons } from "../timeline/zoom";
import { ask, button, emptyState, field, input, notify } from "../widgets";
import { Catalogue, type Listing } from "./catalogue";
import { eventFields, moveChosen, trimFields, undoButtons } from "./fields";
import { EventLanes } from "./lanes";
import { Session } from "./session";
import { Stages } from "./stages";
import { Video } from "./video";

export const sessionsView: View = (element, task) => {
  const session = new Session();
  const video = new Video(session);
  const catalogue = new Catalogue(session, video.reason);
  const write = button("Write action file…", () => writeActionFile(session, task), "primary");
  const unfit = make("p", "reason failed");
  session.motion.watch((findings) => {
    const count = findings?.unfit.length;
    write.disabled = !findings;
    unfit.textContent = count ? `Since a rebuild, ${count} of the corrections fit no event, and do nothing.` : "";
    unfit.title = findings?.unfit.join("\n") ?? "";
  });
  const desk = make(
    "div",
    "desk",
    make("aside", "sidebar", ...catalogue.parts, unfit),
    make("div", "toolbar", trimFields(session), ...undoButtons(session), write),
    make("div", "watching", new Stages(session, task).screen.element, video.element),
    timeline(session),
  );
  element.append(emptyState("Looking for sessions…"));
  element.addEventListener("show", async () => {
    try {
      const listing = await call<Listing>("sessions");
      const advice = `The database ${listing.database} has none. Record or import one, or start the studio with --db.`;
      if (!listing.sessions.length) element.replaceChildren(emptyState("No sessions yet", advice));
      else if (!desk.isConnected) element.replaceChildren(desk);
      await catalogue.show(listing);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      element.replaceChildren(emptyState("The database can't be read", error.message));
    }
  });
  addEventListener("hashchange", () => (session.playing.value = false));
  addEventListener("keydown", (event) => desk.offsetParent && onKey(event, session));
};

function timeline(session: Session): HTMLElement {
  const track = new Track();
  track.content.append(...ruler(session, track), new EventLanes(session, track).element);
  session.motion.watch((findings) => track.setDuration(findings?.duration ?? 0));
  const names = ["Right", "Left", "States"].map((name) => make("span", "", name));
  return make(
    "div",
    "timeline",
    make("div", "toolbar", transport(session, session.speed), eventFields(session), zoomButtons(session, track)),
    make("div", "names quiet", ...names),
    track.element,
  );
}

function onKey(event: KeyboardEvent, session: Session): void {
  const typing = (event.target as Element).matches("textarea, select[size], input:not([type=number])");
  if (typing || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  const key = event.key.toLowerCase();
  if (key === "[" || key === "]") moveChosen(session, key === "[" ? "start" : "end", session.time.value);
  else if (event.ctrlKey || event.metaKey) {
    if (key !== "z" && key !== "y") return;
    session.step(key === "y" || event.shiftKey ? "redo" : "undo");
  } else if (event.target instanceof HTMLSelectElement) return;
  else if (key === "i" || key === "o") session.trim(key === "i" ? "start" : "end", session.time.value);
  else if (key === " " && event.target === document.body) togglePlay(session);
  else return;
  event.preventDefault();
}

async function writeActionFile({ name, settled }: Session, { files }: Task): Promise<void> {
  const box = input({ value: await call<string>("action_file_name", { session: name }) });
  const advice = make("p", "quiet", "A file that exists is changed in the editor, to be saved or undone there.");
  const content = [field("File in the task's folder", box), advice];
  if ((await ask(`Write the actions of ${name}`, content, ["Write", "Cancel"])) !== "Write") return;
  await settled;
  const asked = { session: name, file: box.value.trim() };
  const [file, text] = await call<[string, string | null]>("write_action_file", asked);
  if (text === null) return notify(`Wrote ${file}.`);
  await files.rewrite(file, text);
  showView("task");
  notify(`${file} now has the session's actions. Save it, or undo to get back what it had.`);
}
