/** What actioncap/export/page.py puts in a page. Metres, seconds and radians, with Z up. */

export interface Step {
  index: number;
  action: string;
  target: string;
  hand: "right" | "left" | "both" | "eyes";
  start: number;
  contact: number;
  end: number;
}

export interface Result {
  index: number;
  action: string;
  target: string;
  ok: boolean;
  reason: string | null;
  miss_mm: number;
}

export interface Character {
  name: string;
  /** The scene that it plays in, if not the task's own. */
  scene: string | null;
  set: StageSet;
  stature: number;
  results: Result[];
  /** For each joint that a view follows, its node in the GLB. A rig has names of its own. */
  nodes: Record<string, number>;
  /** In base 64. */
  glb: string;
}

export interface StageSet {
  floor: number;
  actor: [number, number, number];
  heading: number;
  /** Where to look from: round from straight ahead of the actor, towards their right. */
  side: number;
  seated: boolean;
  /** Whether the scene lacks a seat. */
  stool: boolean;
  /** A place to keep in view with the body. */
  focus?: [number, number, number];
}

export interface PageData {
  /** When the clock starts: later than 0 in an excerpt. */
  start: number;
  duration: number;
  steps: Step[];
  characters: Character[];
}

export interface Surface {
  vertices: [number, number, number][];
  /** Three vertices to a triangle. */
  faces: number[];
}

/** One person in a study's report, from actioncap/export/study/cases.py. Their GLB is gzipped. */
export interface Case extends PageData {
  /** When it is worst. */
  moment: number;
  envelopes: Surface[];
}
