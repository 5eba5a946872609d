/** The exported page: characters side by side above a timeline. */

import type { Character, PageData } from "./data";
import { byId, make } from "./dom";
import { Stage } from "./stage";
import { Timeline } from "./timeline";
import { Viewer } from "./viewer";

const MOST_COLUMNS = 4;
const MOST_FAILURES_LISTED = 4;

function panelFor({ name, scene, stature, results }: Character): HTMLElement {
  const failed = results.filter((result) => !result.ok);
  const verdict = `${results.length - failed.length} of ${results.length} actions done`;
  const reasons = failed
    .slice(0, MOST_FAILURES_LISTED)
    .map(({ action, target, reason, miss_mm }) => `${action} ${target}: ${reason} (${Math.round(miss_mm)} mm)`);
  return make(
    "section",
    "panel",
    make("h2", "", name, " ", make("small", "", `${stature.toFixed(2)} m${scene ? `, in ${scene}` : ""}`)),
    make("p", failed.length ? "verdict failed" : "verdict", results.length ? verdict : ""),
    ...reasons.map((reason) => make("p", "reason", reason)),
  );
}

function decode(base64: string): ArrayBuffer {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer;
}

async function start(): Promise<void> {
  const data: PageData = JSON.parse(byId("data").textContent!);
  const timeline = new Timeline(data);
  const panels = data.characters.map(panelFor);
  byId("panels").style.setProperty(
    "--columns",
    String(Math.ceil(panels.length / Math.ceil(panels.length / MOST_COLUMNS))),
  );
  byId("panels").append(...panels);

  const stages = await Promise.all(data.characters.map(({ glb, nodes, set }) => Stage.load(decode(glb), nodes, set)));
  const views = stages.map((stage, i) => ({ stage, panel: panels[i], actor: data.characters[i].set.actor }));
  const viewer = new Viewer(byId("canvas"), views, data.characters[0].set);
  const view = byId<HTMLSelectElement>("view");
  view.addEventListener("change", () => viewer.follow(view.value === "body" ? null : view.value));
  timeline.play(!matchMedia("(prefers-reduced-motion: reduce)").matches);

  let before: number | undefined;
  requestAnimationFrame(function tick(now) {
    timeline.advance((now - (before ?? now)) / 1000);
    before = now;
    viewer.draw(timeline.time);
    document.body.dataset.state = "ready";
    requestAnimationFrame(tick);
  });
}

start().catch((error) => {
  byId("note").textContent = `The 3D view can't be shown; it needs WebGL 2. ${error}`;
  document.body.dataset.state = "failed";
});
