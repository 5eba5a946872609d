/** The session that is open: its events under their corrections, and its clock. Seconds count from its start. */

import type { Side } from "../../live/protocol";
import { call, Refusal } from "../api";
import { Signal } from "../signal";

export type Edge = "start" | "end";
export type Span = Record<Edge, number>;
export const EDGES = ["start", "end"] as const;

export interface Summary {
  name: string;
  created: string;
  person: string;
  video: string;
  notes: string;
  frames: number;
  duration: number;
  actions: number;
  recording: boolean;
}

interface Finding extends Span {
  graspType: string | null;
}

export interface HandEvent extends Finding {
  id: number;
  type: string;
  hand: Side;
  piece: string;
  state: string | null;
  /** Whether the trim leaves it in. */
  kept: boolean;
  /** As it was before any correction. */
  found: Finding;
}

/** A moment that was marked during the take, or a stretch in which a device sent nothing. */
export interface Mark extends Span {
  kind: "mark" | "gap";
  text: string;
}

export interface Findings {
  /** Differs after a rebuild. */
  stamp: string;
  /** Differs whenever anything else here does. */
  version: string;
  duration: number;
  trim: Span;
  corrected: boolean;
  /** In words, the corrections that fit no event since a rebuild. */
  unfit: string[];
  /** In order of time. */
  events: HandEvent[];
  marks: Mark[];
}

export class Session {
  readonly summary = new Signal<Summary | null>(null);
  /** Null until it is open. It is named as a `Clock` needs it. */
  readonly motion = new Signal<Findings | null>(null);
  /** Why it can't be opened. */
  readonly problem = new Signal("");
  /** An event's id. */
  readonly chosen = new Signal<number | null>(null);
  readonly time = new Signal(0);
  readonly playing = new Signal(false);
  readonly speed = new Signal(1);
  /** The versions to go back and forward to. */
  history = { undo: [] as string[], redo: [] as string[] };
  private turn: Promise<unknown> = Promise.resolve();

  get name(): string {
    return this.summary.value?.name ?? "";
  }

  get event(): HandEvent | undefined {
    return this.motion.value?.events.find(({ id }) => id === this.chosen.value);
  }

  /** The same one again keeps its place, and its history if nothing else has changed it. */
  async open(summary: Summary | null): Promise<void> {
    if (summary?.name !== this.name) {
      [this.playing.value, this.motion.value, this.chosen.value, this.time.value] = [false, null, null, 0];
      this.problem.value = "";
    }
    this.summary.value = summary;
    if (summary) await this.inTurn(() => this.load(summary.name));
  }

  choose(event: HandEvent): void {
    [this.chosen.value, this.playing.value, this.time.value] = [event.id, false, event.start];
  }

  seek(time: number): void {
    [this.playing.value, this.time.value] = [false, Math.min(Math.max(time, 0), this.motion.value?.duration ?? 0)];
  }

  moveChosen(edge: Edge, time: number): Promise<void> | undefined {
    return this.event && this.moveBoundary(this.event, edge, time);
  }

  moveBoundary({ id }: HandEvent, edge: Edge, time: number): Promise<void> {
    return this.correct("move_boundary", () => ({ event: id, edge, time }));
  }

  setGraspType({ id }: HandEvent, type: string): Promise<void> {
    return this.correct("set_grasp_type", () => ({ event: id, grasp_type: type }));
  }

  trim(edge: Edge, time: number): Promise<void> {
    return this.correct("trim_session", () => ({ edge, time }));
  }

  removeCorrections(): Promise<void> {
    return this.correct("restore_corrections", () => ({ earlier: null }));
  }

  step(way: "undo" | "redo"): Promise<void> {
    const earlier = () => this.history[way].at(-1);
    return this.correct("restore_corrections", () => (earlier() ? { earlier: earlier() } : null), way);
  }

  /** Once all that was asked for earlier is done, so that nothing reads the database ahead of a change. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.turn.then(work);
    this.turn = done.catch(() => {});
    return done;
  }

  private async load(name: string): Promise<void> {
    if (name !== this.name) return;
    try {
      const findings = await call<Findings>("open_session", { name });
      if (name !== this.name || findings.version === this.motion.value?.version) return;
      this.history = { undo: [], redo: [] };
      if (findings.stamp !== this.motion.value?.stamp) this.chosen.value = null;
      [this.problem.value, this.motion.value] = ["", findings];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (name === this.name) [this.motion.value, this.problem.value] = [null, error.message];
    }
  }

  /** Its arguments are asked for when its turn comes. */
  private correct(method: string, args: () => object | null, way?: "undo" | "redo"): Promise<void> {
    const { name } = this;
    return this.inTurn(async () => {
      const [version, given] = [this.motion.value?.version, args()];
      if (!version || !given || name !== this.name) return;
      const findings = await call<Findings>(method, { name, version, ...given }).catch(async (error) => {
        if (error instanceof Refusal) await this.load(name);
        throw error;
      });
      if (name !== this.name) return;
      if (findings.version !== version) {
        if (way) this.history[way].pop();
        else this.history.redo = [];
        this.history[way === "undo" ? "redo" : "undo"].push(version);
      }
      this.motion.value = findings;
    });
  }
}

/** "CYLINDRICAL" as "Cylindrical". */
export function capitalised(word: string): string {
  return word[0].toUpperCase() + word.slice(1).toLowerCase();
}
