/** Sounds, which are synthesised, and a controller's pulse. */

import type { Side } from "./protocol";

/** Pitch in hertz, and length in seconds. */
const TONES = { click: [1800, 0.03], tick: [660, 0.08], go: [990, 0.3], done: [440, 0.2] };

export class Feedback {
  private readonly audio = new AudioContext();

  /** To be made on a press of the user's, or the browser keeps it silent. */
  constructor(private readonly session: XRSession) {
    session.addEventListener("end", () => this.audio.close());
  }

  sound(tone: keyof typeof TONES): void {
    const [frequency, seconds] = TONES[tone];
    const [oscillator, volume] = [
      new OscillatorNode(this.audio, { frequency, type: "triangle" }),
      new GainNode(this.audio),
    ];
    const now = this.audio.currentTime;
    volume.gain.setValueAtTime(0.3, now).exponentialRampToValueAtTime(0.001, now + seconds);
    oscillator.connect(volume).connect(this.audio.destination);
    oscillator.start(now);
    oscillator.stop(now + seconds);
  }

  pulse(side: Side, strength: number): void {
    for (const { handedness, gamepad } of this.session.inputSources) {
      if (handedness === side) gamepad?.hapticActuators?.[0]?.pulse(strength, 30);
    }
  }
}
