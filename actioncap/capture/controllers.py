"""A hand that holds a controller grips while the controller is squeezed, and its fingers stop at the surface.

A squeeze always asks for the same fist, which would go right through anything thicker than a handle.
"""

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, DIGITS
from actioncap.body.sensors import Sensors
from actioncap.capture.contact import CLEAR, ENCLOSING
from actioncap.capture.encounter import FIRM
from actioncap.capture.sample import Sample
from actioncap.recording.frames import HandState

# A digit stops this many metres deep. No joint closes faster than so many radians a second, or it would leap past.
DEPTH, FASTEST = 0.002, 8.0
# Under this curl nothing is squeezed. The hand then has this much slack: too much to grip, yet it is round the object.
SQUEEZED, LOOSE = 0.2, (FIRM + ENCLOSING) / 2
PULLED = 0.5
_OWN = np.array([[name.startswith(digit) for name in ANGLE_NAMES] for digit in DIGITS])
_FLEXING = _OWN & np.strings.endswith(ANGLE_NAMES, "flexion")


def stopped(state: HandState, time: float, last: Sample, sensors: Sensors) -> HandState:
    """The state with each digit closed as far as it gets from the `last` sample. Opening is never held up."""
    outer = (sensors.joints - 1) % 4 > 0  # a digit still closes round what its first bone lies on
    pressing = [sensors.digits[outer & (proximity.gaps < -DEPTH)] for proximity in last.near.values()]
    blocked = np.isin(np.arange(len(DIGITS)), np.concatenate([[], *pressing]))
    wanted = state.angles - last.state.angles
    shares = FASTEST * (time - last.time) / np.maximum(abs(wanted * _OWN).max(axis=1), 1e-9)
    shares = np.where(_FLEXING @ wanted > 0, np.minimum(shares, 1.0) * ~blocked, 1.0)
    return state._replace(angles=last.state.angles + shares @ _OWN * wanted)


def as_squeezed(sample: Sample) -> Sample:
    """A controller grips whatever it is at while its trigger is pulled, and nothing while it is not squeezed."""
    if not (sample.bends and sample.bends.glove.is_controller):
        return sample
    curls, near = sample.bends.values, sample.near
    if curls[DIGITS.index("index")] > PULLED:
        near = {name: it._replace(slack=min(it.slack, 0.0)) if it.gap < CLEAR else it for name, it in near.items()}
    elif curls.max() < SQUEEZED:
        near = {name: it._replace(slack=max(it.slack, LOOSE)) for name, it in near.items()}
    return sample._replace(near=near)
