/** The form that writes the Task view's motion into the folder. */

import { make } from "../../dom";
import type { Task } from "../task";
import { field, input, select } from "../widgets";
import { jobForm, pageLink } from "./job";

const FORMATS: [string, string][] = [
  [".html", "Web page"],
  [".glb", "GLB"],
  [".bvh", "BVH"],
  [".csv", "CSV angles"],
];

export function exportForm(task: Task): HTMLElement {
  const [name, format] = [input({ value: "motion", required: true }), select(FORMATS)];
  const whose = make("p", "quiet");
  for (const cause of [task.characters, task.scene]) {
    cause.watch(() => {
      const scene = task.scene.value ? ` in ${task.scene.value}` : "";
      whose.textContent = `As in the Task view: ${task.characters.value.join(", ")}${scene}.`;
    });
  }
  const file = () => name.value.trim().replace(/\.(html|glb|bvh|csv)$/i, "") + format.value;
  return jobForm(
    {
      kind: "export",
      label: "Export",
      order: async () => ({ ...task.asPlayed, name: file() }),
      writing: "Writing…",
      stopped: "Cancelled. Nothing was written.",
      finished: (names) => ["Wrote ", names[0].endsWith(".html") ? pageLink(names[0]) : names.join(", ")],
    },
    make("h2", "", "Export the motion"),
    whose,
    make("div", "columns", field("File name", name), field("Format", format)),
  );
}
