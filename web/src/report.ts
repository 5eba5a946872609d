/** The worst cases in a study's report: a still of each, which also serves for print, and one of them playing. */

import * as THREE from "three";
import type { Case } from "./data";
import { byId } from "./dom";
import { apologise, decode, Player } from "./player";
import { surfaceGeometry } from "./scenery";
import { Stage } from "./stage";

const ENVELOPE = new THREE.MeshStandardMaterial({
  color: 0x2b62b3,
  opacity: 0.16,
  transparent: true,
  depthWrite: false,
  side: THREE.DoubleSide,
});

async function load({ characters: [{ glb, nodes, set }], envelopes }: Case): Promise<Stage> {
  const unzipped = new Blob([decode(glb)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const stage = await Stage.load(await new Response(unzipped).arrayBuffer(), nodes, set);
  for (const surface of envelopes) stage.scene.add(new THREE.Mesh(surfaceGeometry(surface), ENVELOPE));
  return stage;
}

async function start(): Promise<void> {
  const cases: Case[] = JSON.parse(byId("data").textContent!);
  const cards = document.querySelectorAll<HTMLButtonElement>("button.case");
  const player = new Player(byId("player"));
  const stages = await Promise.all(cases.map(load));

  const choose = (chosen: number) => {
    for (const [i, card] of cards.entries()) card.ariaPressed = String(i === chosen);
    player.describe(cases[chosen]);
    player.show(cases[chosen], [stages[chosen]]);
    player.timeline.seek(cases[chosen].moment);
    player.redraw();
  };
  const envelopes = byId<HTMLInputElement>("envelopes");
  envelopes.addEventListener("change", () => {
    ENVELOPE.visible = envelopes.checked;
    player.redraw();
  });
  ENVELOPE.visible = envelopes.checked = false;

  for (const [i, card] of [...cards.entries()].reverse()) {
    choose(i);
    card.querySelector("img")!.src = byId<HTMLCanvasElement>("canvas").toDataURL("image/jpeg", 0.9);
    card.addEventListener("click", () => {
      choose(i);
      byId("player").scrollIntoView({ block: "nearest" });
    });
  }
  player.resting = true;
  new IntersectionObserver((seen) => (player.resting = !seen.at(-1)!.isIntersecting)).observe(byId("stage"));
  player.run();
}

if (document.getElementById("player")) start().catch(apologise);
else document.body.dataset.state = "ready";
