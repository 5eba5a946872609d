/** The exported page of a replay. */

import type { PageData } from "./data";
import { byId } from "./dom";
import { apologise, decode, Player } from "./player";
import { Stage } from "./stage";

async function start(): Promise<void> {
  const replay: PageData = JSON.parse(byId("data").textContent!);
  const player = new Player(document.body);
  player.describe(replay);
  player.show(
    replay,
    await Promise.all(replay.characters.map(({ glb, nodes, set }) => Stage.load(decode(glb), nodes, set))),
  );
  player.run();
}

start().catch(apologise);
