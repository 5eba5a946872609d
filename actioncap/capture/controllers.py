"""A hand that a VR controller or five curls drive grips only while they ask it to close."""

from actioncap.body.hand import DIGITS
from actioncap.capture.contact import CLEAR, ENCLOSING, Proximity
from actioncap.capture.encounter import FIRM
from actioncap.capture.sample import Sample

# Under this curl nothing is squeezed. The hand then has this much slack: too much to grip, yet it is round the object.
SQUEEZED, LOOSE = 0.2, (FIRM + ENCLOSING) / 2
PULLED = 0.5
# Likewise for a glove with five curls, whose open hand has its thumb in front and may seem to be round something.
CURLED = 0.1


def as_squeezed(sample: Sample) -> Sample:
    """A controller grips whatever it is at while its trigger is pulled, and an open hand grips nothing."""
    if sample.bends and sample.bends.glove.is_controller:
        buttons = sample.bends.values
        if buttons[DIGITS.index("index")] > PULLED:
            near = {name: _gripped(it) if it.gap < CLEAR else it for name, it in sample.near.items()}
            return sample._replace(near=near)
        is_open = buttons.max() < SQUEEZED
    else:
        is_open = sample.curls is not None and sample.curls.max() < CURLED
    if not is_open:
        return sample
    return sample._replace(near={name: it._replace(slack=max(it.slack, LOOSE)) for name, it in sample.near.items()})


def _gripped(proximity: Proximity) -> Proximity:
    """However deep the hand is in it, it is not merely passing through."""
    return proximity._replace(slack=min(proximity.slack, 0.0), gap=max(proximity.gap, -CLEAR))
