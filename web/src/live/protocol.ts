/** What the pages and actioncap/server say to each other. Metres and seconds, with Y up. */

import type { StageSet } from "../data";

export const SIDES = ["right", "left"] as const;
export type Side = (typeof SIDES)[number];
export type BySide<T> = Partial<Record<Side, T>>;
/** 16 numbers, column by column. */
export type Matrix = number[];
/** x, y, z, qx, qy, qz, qw. */
export type Pose = number[];
/** The 21 keypoints of a hand: x, y, z of each. */
export type Joints = number[];

export interface Setting {
  /** It changes when the command is run again. */
  run: string;
  set: StageSet;
  /** Whether the tracked hands drive physical ones. */
  physical: boolean;
  /** The wrist of each hand's model in a controller's grip space. */
  grips: Record<Side, Matrix>;
}

export type Input = { joints: Joints } | { grip: Pose; trigger: number; squeeze: number };
/** One frame of the headset, in its own reference space. What is not tracked is left out. */
export type Sample = { time: number; head?: Pose } & BySide<Input>;
export type Command = "line up" | "start" | "stop" | "mark" | "discard";
export type Outgoing =
  ({ type: "sample" } & Sample) | { type: "command"; command: Command; text: string } | { type: "seen" };

/** The latest frame that capture has done, in the scene. */
export interface View {
  /** Where the headset's reference space is. */
  room: Matrix;
  head: Matrix | null;
  hands: BySide<Joints>;
  /** The physical hands, which surfaces stop. */
  stopped: BySide<Joints>;
  /** The pieces that have moved since the view before. */
  moved: [string, Matrix][];
  touches: BySide<{ piece: string; held: boolean }>;
}

export interface Status {
  phase: "ready" | "lining up" | "starting" | "recording" | "storing";
  name: string;
  /** Of the countdown, or of the take so far. */
  seconds: number;
  /** Why the database is not being written. */
  trouble: string;
  lagging: boolean;
}

export interface Health {
  device: string;
  state: "waiting" | "receiving" | "silent" | "disconnected";
  rate: number;
  skipped: number;
  problem: string;
}

export type Entry = [number: number, time: number, kind: string, side: string, text: string];

/** Each piece of news has the fields that changed. The page answers it with `seen`. */
export interface State {
  run: string;
  /** Whether another page is the headset. */
  taken: boolean;
  status: Status;
  notice: { number: number; text: string; failed: boolean };
  /** How often each control has come into a state. */
  clicks: Record<string, number>;
  log: Entry[];
  health: Health[];
  view: View;
}
