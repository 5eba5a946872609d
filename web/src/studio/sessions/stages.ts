/** The recording beside the replay of its actions, seen by one camera. */

import type { PageData } from "../../data";
import { make } from "../../dom";
import { decode } from "../../player";
import { yUp } from "../../scenery";
import { Stage } from "../../stage";
import { STANDOFF, type View } from "../../viewer";
import { call, latestOnly, Refusal } from "../api";
import { panel, Screen } from "../stage/screen";
import type { Task } from "../task";
import { select } from "../widgets";
import { Recorded } from "./recorded";
import type { Session } from "./session";

const MOST_REASONS = 2;
const VIEWS: [string, string][] = [
  ["work", "The work"],
  ["body", "Whole body"],
  ["r_middle1", "Right hand"],
  ["l_middle1", "Left hand"],
];

export class Stages {
  readonly screen: Screen;
  private readonly view = Object.assign(
    select(VIEWS, () => this.aim()),
    { ariaLabel: "Look at", className: "look-at" },
  );
  private recorded: Recorded | null = null;
  /** What the recording was loaded for, and what the replay was worked out for. */
  private made = { recorded: "", replay: "" };
  /** The two go on apart, so that a slow replay never holds up the next session. */
  readonly update = latestOnly(() => this.record());
  private readonly updateReplay = latestOnly(() => this.replay());

  constructor(
    private readonly session: Session,
    private readonly task: Task,
  ) {
    this.screen = new Screen(session.time);
    this.screen.element.append(this.view);
    session.motion.watch(() => this.coverIfShut());
    session.problem.watch(() => this.coverIfShut());
    session.motion.watch(this.update);
  }

  private coverIfShut(): void {
    const { motion, problem } = this.session;
    if (motion.value) return;
    this.view.hidden = true;
    [this.recorded, this.made] = [null, { recorded: "", replay: "" }];
    this.screen.say("");
    if (problem.value) this.screen.instead("This session can't be opened", problem.value);
    else this.screen.instead("Opening the session…", "");
  }

  private async record(): Promise<void> {
    const [{ name, motion }, { made }] = [this.session, this];
    const stamp = motion.value?.stamp;
    this.screen.redraw();
    if (stamp && stamp !== made.recorded) {
      const recorded = await Recorded.load(name, () => this.screen.redraw()).catch((error) => {
        if (made === this.made) this.screen.instead("This session can't be shown", error.message);
        if (!(error instanceof Refusal)) throw error;
      });
      if (!recorded || made !== this.made) return;
      [this.recorded, made.recorded, this.view.value] = [recorded, stamp, "work"];
      this.show(null, "");
      this.aim();
      this.view.hidden = !this.screen.viewer;
    }
    this.screen.say(this.recorded && this.wanted !== made.replay ? "Working out the replay…" : "");
    this.updateReplay();
  }

  private get wanted(): string {
    return `${this.session.motion.value?.version} ${this.task.characters.value[0]}`;
  }

  private async replay(): Promise<void> {
    const { made, wanted } = this;
    if (!this.recorded || wanted === made.replay) return;
    const [replay, words] = await replayOf(this.session.name, this.task.characters.value[0]);
    if (made !== this.made || wanted !== this.wanted) return;
    made.replay = wanted;
    this.show(replay, words);
    this.screen.say("");
  }

  private show(replay: View | null, words: string): void {
    if (!this.recorded) return;
    const tracked = this.session.summary.value?.frames ? "" : "From events alone, so there are no hands";
    const lines = [tracked, words].filter(Boolean).map((line) => make("p", "quiet", line));
    const views = [{ stage: this.recorded, panel: panel("Recorded", ...lines) }, ...(replay ? [replay] : [])];
    this.screen.show(views, this.recorded.models.set);
  }

  private aim(): void {
    const [{ viewer }, choice, work] = [this.screen, this.view.value, this.recorded?.models.work];
    viewer?.follow(choice === "work" || choice === "body" ? null : choice);
    if (!viewer || !work || choice !== "work") return;
    const { object: camera, target } = viewer.controls;
    camera.position
      .sub(target)
      .setLength(STANDOFF * work.radius)
      .add(target.copy(yUp(work.centre)));
    viewer.controls.update();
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
    const failed = results.filter(({ ok }) => !ok);
    const verdict = make("p", "quiet", `${body}: ${results.length - failed.length} of ${results.length} actions done`);
    const reasons = failed
      .slice(0, MOST_REASONS)
      .map((it) => make("p", "failed", `${it.action} ${it.target}: ${it.reason}`));
    const shown = { scene: stage.scene, seek, positionOf: (joint: string) => stage.positionOf(joint) };
    return [{ stage: shown, panel: panel("Replay", verdict, ...reasons) }, ""];
  } catch (error) {
    if (error instanceof Refusal) return [null, `No replay: ${error.message}`];
    throw error;
  }
}
