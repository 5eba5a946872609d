/** What actioncap/workflows/studio/annotate/description.py says of an object. Millimetres and degrees, with Z up.
 *
 * An `element` is the index by which an edit names that thing in the text.
 */

export type Triple = [number, number, number];
export const KINDS = ["button", "slider", "knob", "lever"] as const;
export const FORCES = ["spring", "detent", "friction"] as const;

export interface Site {
  element: number;
  name: string;
  position: Triple;
  /** A grasp type, `press`, or nothing. */
  use: string;
}

export interface Joint extends Record<"min" | "max" | (typeof FORCES)[number], number | null> {
  element: number;
  angular: boolean;
  axis: Triple;
  position: Triple;
}

export interface State {
  element: number;
  name: string;
  /** One for each joint. */
  value: number[];
}

export interface Control {
  element: number;
  name: string;
  /** The control that it is mounted on. */
  on: string | null;
  kind: (typeof KINDS)[number];
  middle: Triple;
  radius: number;
  joints: Joint[];
  states: State[];
  sites: Site[];
}

export interface Described {
  /** Of the meshes, which come in base 64 unless the page has them already. */
  digest: string;
  glb: string | null;
  bounds: [Triple, Triple];
  /** In kilograms. */
  mass: number;
  parts: { label: string; control: string | null }[];
  /** Those of the fixed parts. */
  sites: Site[];
  controls: Control[];
}

export function sizeText([lower, upper]: Described["bounds"]): string {
  const sides = upper.map((it, i) => it - lower[i]).map((it) => (it < 10 ? Number(it.toPrecision(2)) : Math.round(it)));
  return `${sides.join(" × ")} mm`;
}
