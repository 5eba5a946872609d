/** The recording beside the replay of its actions, seen by one camera. */

import type { PageData } from "../../data";
import { make } from "../../dom";
import { decode } from "../../player";
import { Stage } from "../../stage";
import type { View } from "../../viewer";
import { call, latestOnly, Refusal } from "../api";
import { panel, Screen } from "../stage/screen";
import type { Task } from "../task";
import { select } from "../widgets";
import { Recorded } from "./recorded";
import type { Session } from "./session";

const VIEWS: [string, string][] = [
  ["", "Whole scene"],
  ["r_middle1", "Right hand"],
  ["l_middle1", "Left hand"],
];

export class Stages {
  readonly screen: Screen;
  private readonly view = Object.assign(
    select(VIEWS, (joint) => this.screen.viewer?.follow(joint || null)),
    { ariaLabel: "Look at", className: "look-at" },
  );
  private recorded: Recorded | null = null;
  /** What the replay was worked out for. */
  private replayed = "";

  constructor(
    private readonly session: Session,
    private readonly task: Task,
  ) {
    this.screen = new Screen(session.time);
    this.screen.element.append(this.view);
    const update = latestOnly(() => this.update());
    session.motion.watch(() => this.coverIfShut());
    session.problem.watch(() => this.coverIfShut());
    session.motion.watch(update);
  }

  private coverIfShut(): void {
    const { motion, problem } = this.session;
    this.view.hidden = !motion.value;
    if (motion.value) return;
    [this.recorded, this.replayed] = [null, ""];
    this.screen.say("");
    if (problem.value) this.screen.instead("This session can't be opened", problem.value);
    else this.screen.instead("Opening the session…", "");
  }

  private async update(): Promise<void> {
    const { name, motion } = this.session;
    const [character] = this.task.characters.value;
    const wanted = `${motion.value?.version} ${character}`;
    if (!motion.value || wanted === this.replayed) return;
    const stillOpen = () => name === this.session.name && motion.value !== null;
    if (this.recorded?.name !== name) {
      const recorded = await Recorded.load(name, () => this.screen.redraw());
      if (!stillOpen()) return;
      this.recorded = recorded;
      this.view.value = "";
      this.show(null, "", true);
    }
    this.screen.say("Working out the replay…");
    const [replay, words] = await replayOf(name, character).finally(() => this.screen.say(""));
    if (!stillOpen()) return;
    this.replayed = wanted;
    this.show(replay, words);
  }

  private show(replay: View | null, words: string, afresh = false): void {
    if (!this.recorded) return;
    const tracked = this.session.summary.value?.frames ? "" : "From events alone, so there are no hands";
    const lines = [tracked, words].filter(Boolean).map((line) => make("p", "quiet", line));
    const views = [{ stage: this.recorded, panel: panel("Recorded", ...lines) }, ...(replay ? [replay] : [])];
    this.screen.show(views, this.recorded.models.set, afresh);
  }
}

/** Or why there is none. */
async function replayOf(name: string, character: string): Promise<[View | null, string]> {
  try {
    const data = await call<PageData | null>("session_replay", { name, character });
    if (!data) return [null, "There are no actions to replay."];
    const [{ glb, nodes, set, results, name: body }] = data.characters;
    const stage = await Stage.load(decode(glb), nodes, set);
    const seek = (time: number) => stage.seek(Math.min(Math.max(time - data.start, 0), data.duration));
    const done = results.filter(({ ok }) => ok).length;
    const verdict = `${body}: ${done} of ${results.length} actions done`;
    const shown = { scene: stage.scene, seek, positionOf: (joint: string) => stage.positionOf(joint) };
    return [
      { stage: shown, panel: panel("Replay", make("p", done < results.length ? "failed" : "quiet", verdict)) },
      "",
    ];
  } catch (error) {
    if (error instanceof Refusal) return [null, `No replay: ${error.message}`];
    throw error;
  }
}
