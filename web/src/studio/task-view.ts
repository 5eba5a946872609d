/** The editor beside the 3D view, above the timeline. */

import { make } from "../dom";
import { editorPane } from "./editor/pane";
import type { View } from "./shell";
import { stagePane } from "./stage/pane";
import { timelinePane } from "./timeline/pane";

export const taskView: View = (element, task) => {
  for (const [id, fill] of Object.entries({ editor: editorPane, stage: stagePane, timeline: timelinePane })) {
    fill(Object.assign(element.appendChild(make("div", "")), { id }), task);
  }
};
