/** The Sessions view: recordings to browse, watch and correct. */

import { make } from "../../dom";
import { call, latestOnly, online, Refusal } from "../api";
import { showView, type View } from "../shell";
import type { Task } from "../task";
import { ruler } from "../timeline/ruler";
import { Track } from "../timeline/track";
import { transport } from "../timeline/transport";
import { zoomButtons } from "../timeline/zoom";
import { ask, button, emptyState, field, input, notify } from "../widgets";
import { Catalogue, type Listing } from "./catalogue";
import { eventFields, trimFields, undoButtons } from "./fields";
import { onKey } from "./keys";
import { EventLanes } from "./lanes";
import { Session } from "./session";
import { Stages } from "./stages";
import { Video } from "./video";

export const sessionsView: View = (element, task) => {
  const session = new Session();
  const video = new Video(session);
  const stages = new Stages(session, task);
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
    make("div", "watching", stages.screen.element, video.element),
    timeline(session),
  );
  element.append(emptyState("Looking for sessions…"));
  const look = latestOnly(async () => {
    if (element.hidden || !online.value) return;
    try {
      const listing = await session.inTurn(() => call<Listing>("sessions"));
      if (!listing.sessions.length) element.replaceChildren(noSessions(listing.database));
      else if (!desk.isConnected) element.replaceChildren(desk);
      await catalogue.show(listing);
      stages.update();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      element.replaceChildren(emptyState("The database can't be read", error.message));
    }
  });
  element.addEventListener("show", look);
  addEventListener("focus", look);
  online.watch(look);
  addEventListener("hashchange", () => (session.playing.value = false));
  addEventListener("keydown", (event) => desk.offsetParent && onKey(event, session));
};

function noSessions(database: string): HTMLElement {
  const code = (text: string) => make("code", "", text);
  const making = ["Make one with ", code("actioncap record"), " or ", code("actioncap import")];
  const other = [", or start the studio on another database with ", code("--db"), "."];
  return emptyState("No sessions yet", `There are none in ${database}. `, ...making, ...other);
}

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

async function writeActionFile(session: Session, { files }: Task): Promise<void> {
  const { name } = session;
  const box = input({ value: await call<string>("action_file_name", { session: name }) });
  const advice = make("p", "quiet", "A file that exists is changed in the editor, to be saved or undone there.");
  const content = [field("File in the task's folder", box), advice];
  if ((await ask(`Write the actions of “${name}”`, content, ["Write", "Cancel"])) !== "Write") return;
  const asked = { session: name, file: box.value.trim() };
  const [file, text] = await session.inTurn(() => call<[string, string | null]>("write_action_file", asked));
  if (text === null) return notify(`Wrote ${file}.`);
  await files.rewrite(file, text);
  showView("task");
  notify(`${file} now has the session's actions. Save it, or undo to get back what it had.`);
}
