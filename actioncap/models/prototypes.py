"""What each of Schlesinger's grasp types looks like, after the usual descriptions. No recording went into these."""

from dataclasses import dataclass

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, DIGITS, JOINT_NAMES
from actioncap.body.sensors import Sensors
from actioncap.scene.annotation import GraspType

_Finger = tuple[float, float, float]


def posed(thumb: tuple[float, ...], *fingers: _Finger, spread: float = 0.0) -> np.ndarray:
    """From degrees: the thumb's six angles, and each finger's three flexions. The last finger given repeats."""
    fingers += fingers[-1:] * (4 - len(fingers))
    fans = spread * np.array([1.0, 0.0, -0.8, -1.6])
    return np.radians(
        [*thumb, *(a for (base, *rest), fan in zip(fingers, fans, strict=True) for a in (base, fan, *rest))]
    )


FLAT = posed((-12, -10, 0, 0, 0, 0), (2, 6, 3), spread=6)
TOGETHER = posed((-4, -20, 8, 0, 4, 0), (0, 0, 0), spread=-2)
FIST = posed((22, 18, 26, 0, 44, 42), (78, 98, 62), (82, 98, 62), (84, 96, 62), spread=-5)
# An open hand with its thumb in front, ready to go round an object.
OPPOSED = posed((-6, 20, 20, 0, 0, 4), (2, 6, 3), spread=6)
RELAXED = posed((2, -6, 0, 0, 12, 12), (16, 22, 10), (18, 26, 12), (18, 28, 14), (16, 28, 14), spread=3)
POINTING = posed((16, 0, 10, 0, 25, 25), (28, 16, 8), (62, 88, 50), (68, 92, 50))


@dataclass(frozen=True, eq=False)
class Prototype:
    wide: np.ndarray  # (22,) round the largest object that the type suits
    narrow: np.ndarray  # round the smallest
    bones: tuple[str, ...]  # those that bear on the object
    jaws: tuple[tuple[str, ...], tuple[str, ...]]  # two groups of bones that face each other across it

    def touching(self, sensors: Sensors) -> np.ndarray:
        """Which sensors (n,) should lie on the object."""
        return np.isin(sensors.joints, [JOINT_NAMES.index(bone) for bone in self.bones])

    @property
    def closings(self) -> np.ndarray:
        """From wide to narrow, for each digit alone (5, 22)."""
        return (self.narrow - self.wide) * [[name.startswith(digit) for name in ANGLE_NAMES] for digit in DIGITS]

    def at(self, closure: float | np.ndarray) -> np.ndarray:
        return self.wide + np.multiply.outer(closure, self.narrow - self.wide)


def _bones(digits: str, numbers: str) -> tuple[str, ...]:
    return tuple(f"{digit}{number}" for digit in digits.split() for number in numbers)


_FINGERS = "index middle ring pinky"
PROTOTYPES: dict[GraspType, Prototype] = {
    "CYLINDRICAL": Prototype(
        posed((8, 22, 28, 0, 5, 15), (14, 32, 20), (16, 34, 22), (14, 32, 20), (12, 24, 16), spread=2),
        posed((20, 16, 32, 0, 32, 40), (55, 82, 45), (62, 85, 48), (66, 85, 48), (66, 76, 45)),
        (*_bones(_FINGERS, "123"), *_bones("thumb", "23")),
        (_bones("thumb", "2"), _bones("index middle ring", "2")),
    ),
    "SPHERICAL": Prototype(
        posed((-2, 14, 24, 0, 5, 20), (8, 30, 22), (10, 32, 22), (12, 32, 22), (16, 28, 20), spread=14),
        posed((12, 20, 32, 0, 15, 30), (26, 52, 36), (28, 54, 36), (32, 54, 36), (40, 48, 34), spread=10),
        (*_bones(_FINGERS, "23"), *_bones("thumb", "23")),
        (_bones("thumb", "23"), _bones("middle ring", "23")),
    ),
    "TIP": Prototype(
        posed((2, 16, 26, 0, 8, 20), (26, 38, 26), (18, 28, 14), (14, 26, 12), (8, 22, 12), spread=4),
        posed((10, 16, 30, 0, 16, 34), (42, 52, 34), (26, 34, 18), (20, 30, 14), (12, 26, 14), spread=4),
        _bones("thumb index", "3"),
        (("thumb3",), ("index3",)),
    ),
    "PALMAR": Prototype(
        posed((4, 22, 30, 0, 0, 8), (20, 16, 10), (22, 18, 10), (20, 18, 10), (12, 18, 10), spread=4),
        posed((16, 22, 34, 0, 10, 10), (56, 32, 14), (58, 34, 14), (56, 34, 16), (40, 30, 14)),
        _bones("thumb index middle ring", "3"),
        (("thumb3",), _bones("index middle", "3")),
    ),
    "LATERAL": Prototype(
        posed((-14, -4, 0, 0, 12, 15), (40, 62, 32), (50, 72, 38), (56, 76, 40), (60, 72, 40)),
        posed((0, 0, 4, 0, 22, 25), (50, 76, 40), (62, 85, 45), (68, 88, 45), (70, 82, 45)),
        ("thumb3", "index2"),
        (("thumb3",), ("index2",)),
    ),
    "HOOK": Prototype(
        posed((-8, -16, 0, 0, 5, 5), (8, 58, 32), (10, 62, 34), (10, 62, 34), (6, 50, 30)),
        posed((0, -16, 0, 0, 10, 10), (26, 88, 52), (30, 92, 54), (30, 92, 54), (24, 80, 48)),
        _bones(_FINGERS, "23"),
        (_bones("middle ring", "1"), _bones("middle ring", "3")),
    ),
}
