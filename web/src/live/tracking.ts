/** Reads one frame of the headset. Whatever it only guesses at is left out. */

import type { Input, Pose, Sample } from "./protocol";

const FINGER_PARTS = ["phalanx-proximal", "phalanx-intermediate", "phalanx-distal", "tip"];
/** In the order of actioncap's keypoints. */
const JOINT_NAMES = [
  "wrist",
  ...["metacarpal", "phalanx-proximal", "phalanx-distal", "tip"].map((part) => `thumb-${part}`),
  ...["index", "middle", "ring", "pinky"].flatMap((finger) => FINGER_PARTS.map((part) => `${finger}-finger-${part}`)),
] as XRHandJoint[];

/** Whatever has had a true position. Some browsers call every position emulated; in the others it means "lost". */
const onceTracked = new WeakSet<XRSession | XRSpace>();

export function sampleOf(frame: XRFrame, space: XRReferenceSpace, milliseconds: number): Sample {
  const time = (performance.timeOrigin + milliseconds) / 1000; // so that the clock goes on over a reload
  const sample: Sample = { time, head: rowOf(frame.getViewerPose(space), frame.session) };
  for (const source of frame.session.inputSources) {
    const side = source.handedness; // never its place in the list, which changes
    if (side === "none") continue;
    if (source.hand) sample[side] = handOf(source.hand, frame, space) ?? sample[side];
    else sample[side] ??= controllerOf(source, frame, space);
  }
  return sample;
}

function handOf(hand: XRHand, frame: XRFrame, space: XRReferenceSpace): Input | undefined {
  const joints = JOINT_NAMES.flatMap((name) => {
    const place = frame.getJointPose!(hand.get(name)!, space)?.transform.position;
    return place ? [place.x, place.y, place.z] : [NaN];
  });
  return joints.every(Number.isFinite) ? { joints: joints.map(rounded) } : undefined;
}

function controllerOf(
  { gripSpace, gamepad }: XRInputSource,
  frame: XRFrame,
  space: XRReferenceSpace,
): Input | undefined {
  const grip = gripSpace && gamepad ? rowOf(frame.getPose(gripSpace, space), gripSpace) : undefined;
  return grip && { grip, trigger: gamepad!.buttons[0]?.value ?? 0, squeeze: gamepad!.buttons[1]?.value ?? 0 };
}

function rowOf(pose: XRPose | null | undefined, of: XRSession | XRSpace): Pose | undefined {
  if (!pose || (pose.emulatedPosition && onceTracked.has(of))) return undefined;
  if (!pose.emulatedPosition) onceTracked.add(of);
  const { position: p, orientation: q } = pose.transform;
  const row = [p.x, p.y, p.z, q.x, q.y, q.z, q.w];
  return row.every(Number.isFinite) ? row.map(rounded) : undefined;
}

function rounded(value: number): number {
  return Math.round(value * 1e5) / 1e5;
}
