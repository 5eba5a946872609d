/** The pages that `actioncap record` serves. */

import { byId } from "./dom";
import { runHeadset } from "./live/headset";
import { runOperator } from "./live/operator";
import { World } from "./live/world";

World.load()
  .then(document.body.id === "headset" ? runHeadset : runOperator)
  .then(
    () => (document.body.dataset.state = "ready"),
    (error) => {
      byId("notice").textContent = `The page could not start; it needs WebGL 2. ${error}`;
      document.body.dataset.state = "failed";
    },
  );
